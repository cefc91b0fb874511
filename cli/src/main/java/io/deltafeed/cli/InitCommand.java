package io.deltafeed.cli;

import io.deltafeed.console.FileErrors;
import io.deltafeed.console.Printable;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.setup.ConfigDraft;
import io.deltafeed.setup.FoundTable;
import io.deltafeed.setup.Survey;
import io.deltafeed.storage.StorageSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "init",
        description = {
            "Write a configuration for the Delta tables at or under a location.",
            "It gets a fresh token and signing key, and only you can read it. Nothing is overwritten.",
            "--keys applies to each table that has all of those columns."
        },
        footer = {"  deltafeed init /data/lake", "  deltafeed init s3://lake/sales --kafka localhost:9092 --keys id"})
final class InitCommand implements Runnable {
    private static final String SERVER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}";

    @Parameters(paramLabel = "LOCATION", description = "A folder, or an s3:, abfss: or gs: location.")
    private String location = "";

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Also publish every table to this Kafka.")
    private @Nullable String kafka;

    @Mixin
    private KeysOption keys = new KeysOption();

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        Path file = config.file();
        if (kafka != null && !kafka.matches(SERVER + "(?:, *" + SERVER + ")*")) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "--kafka must be HOST:PORT, such as localhost:9092, or several with commas.");
        } else if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw ErrorCode.INVALID_REQUEST.error(
                    file + " exists, and init overwrites nothing. Move it away, or name another file with --config.");
        }
        List<String> wanted = keys.columns();
        Survey survey = Survey.of(location, StorageSettings.defaults());
        PrintWriter out = command.commandLine().getOut();
        for (FoundTable table : survey.tables()) {
            out.println(Printable.line(table.name() + ": version " + table.version() + ", "
                    + table.feed().description() + ", at " + table.location() + keyedBy(table.keys(wanted), wanted)));
        }
        survey.unreadable()
                .forEach((place, cause) ->
                        command.commandLine().getErr().println(Printable.line("Left out " + place + ": " + cause)));
        if (survey.tables().isEmpty()) {
            throw ErrorCode.TABLE_NOT_FOUND.error("No table there can be read, so " + file + " was not written.");
        }
        if (!wanted.isEmpty()
                && survey.tables().stream()
                        .noneMatch(table -> table.keys(wanted).equals(wanted))) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "No table there has all the columns of --keys, so " + file + " was not written.");
        }
        writePrivately(file, ConfigDraft.yaml(survey.tables(), Optional.ofNullable(kafka), wanted));
        out.println(Printable.line("Wrote " + file + ". Next: 'deltafeed check', then 'deltafeed serve'"
                + (kafka == null ? "." : " and 'deltafeed publish'.")));
    }

    private static String keyedBy(List<String> chosen, List<String> wanted) {
        String lacking = wanted.isEmpty() || chosen.equals(wanted) ? "" : "; it lacks a column of --keys";
        return lacking + (chosen.isEmpty() ? "" : "; keyed by " + String.join(", ", chosen));
    }

    private static void writePrivately(Path file, String text) {
        FileAttribute<?>[] ownerOnly =
                file.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                        }
                        : new FileAttribute<?>[0];
        try {
            Files.writeString(Files.createFile(file, ownerOnly), text);
        } catch (IOException e) {
            throw ErrorCode.STORAGE_DENIED.error(
                    "Cannot write " + FileErrors.describe(e) + ". Choose another place with --config.", e);
        }
    }
}

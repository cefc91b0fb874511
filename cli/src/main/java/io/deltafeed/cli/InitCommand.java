package io.deltafeed.cli;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.console.FileErrors;
import io.deltafeed.console.Printable;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.setup.ConfigDraft;
import io.deltafeed.setup.FoundTable;
import io.deltafeed.setup.Survey;
import java.io.File;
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
            "--keys applies to each table that has all of those columns. With --discover, it also applies to every later table."
        },
        footer = {
            "  deltafeed init /data/lake",
            "  deltafeed init s3://lake/sales --kafka localhost:9092 --keys id",
            "  deltafeed init partner.share --kafka localhost:9092 --keys id",
            "  deltafeed init uc://main.sales --catalog https://uc.example.com --discover"
        })
final class InitCommand implements Runnable {
    private static final String SERVER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}";

    @Parameters(
            paramLabel = "LOCATION",
            description = "A folder; an s3:, abfss:, gs:, uc: or glue: location; or a share's profile file.")
    private String location = "";

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Also publish every table to this Kafka.")
    private @Nullable String kafka;

    @Option(
            names = "--discover",
            description = "Also share the tables that are created there later, and forget those that are dropped.")
    private boolean discover;

    @Mixin
    private CatalogOption catalog = new CatalogOption();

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
        Optional<UnityCatalogConfig> unityCatalog = catalog.forLocation(location, Optional.empty());
        Survey survey = Survey.of(location, unityCatalog);
        PrintWriter out = command.commandLine().getOut();
        for (FoundTable table : survey.tables()) {
            out.println(Printable.line(table.name() + ": version " + table.version() + ", "
                    + table.feed().description() + ", at " + table.location() + keyedBy(table.keys(wanted), wanted)));
        }
        survey.unreadable()
                .forEach((place, cause) -> command.commandLine()
                        .getErr()
                        .println(Printable.line((discover ? "Cannot read " : "Left out ") + place + ": " + cause)));
        requireUsable(survey, wanted);
        ConfigDraft draft = new ConfigDraft(Optional.ofNullable(kafka), unityCatalog, wanted);
        writePrivately(file, discover ? draft.discovering(survey) : draft.listing(survey));
        if (discover && !wanted.isEmpty()) {
            out.println(
                    Printable.line(
                            "Later tables are keyed by " + String.join(", ", wanted)
                                    + ". The rows of one that lacks such a column stop, until its entry under 'tables' has other keys, or 'keys: []'."));
        }
        out.println(Printable.line("Wrote " + file + ". Next: 'deltafeed check', then 'deltafeed serve'"
                + (kafka == null ? "." : " and 'deltafeed publish'.")));
    }

    /** Discovery may begin with no table, but not with a mistyped folder. */
    private void requireUsable(Survey survey, List<String> wanted) {
        String unwritten = ", so " + config.file() + " was not written.";
        if (survey.tables().isEmpty() && !survey.unreadable().isEmpty()) {
            throw ErrorCode.TABLE_NOT_FOUND.error("No table there can be read" + unwritten);
        } else if (survey.tables().isEmpty()
                && (!discover
                        || (survey.root().startsWith("/")
                                && !CatalogName.isMeantBy(survey.root())
                                && !new File(survey.root()).isDirectory()))) {
            throw ErrorCode.TABLE_NOT_FOUND.error(
                    "There is no Delta table at or under " + survey.root()
                            + (CatalogName.isMeantBy(survey.root()) || survey.isOfShare()
                                    ? " that the login may see."
                                    : ". A table is a folder with a _delta_log in it. To try one: deltafeed sample lake/orders"));
        } else if (discover
                && survey.tables().stream().anyMatch(table -> table.location().equals(survey.root()))) {
            throw ErrorCode.INVALID_REQUEST.error(
                    survey.root() + " is one table. Give --discover the folder or schema that it is in.");
        } else if (!wanted.isEmpty()
                && !survey.tables().isEmpty()
                && survey.tables().stream()
                        .noneMatch(table -> table.keys(wanted).equals(wanted))) {
            throw ErrorCode.INVALID_REQUEST.error("No table there has all the columns of --keys" + unwritten);
        }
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

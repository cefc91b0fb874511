package io.deltafeed.cli;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.Config;
import io.deltafeed.console.ProgressBar;
import io.deltafeed.console.VerificationText;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.verify.Verdict;
import io.deltafeed.publisher.verify.Verification;
import io.deltafeed.publisher.verify.VerifyOptions;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "verify",
        description = {
            "Compare a table's topics with the table, at the published version.",
            "It only reads, and is safe while publishers run.",
            "Exit status: 0 equal, 1 different, 2 bad usage or configuration, 3 cannot tell."
        },
        footer = {"  deltafeed verify orders returns", "  deltafeed verify orders --only rows --show"})
final class VerifyCommand implements Callable<Integer> {
    private static final int CANNOT_TELL = 3;
    private static final int EXAMPLES = 20;
    private static final Duration REDRAW_AFTER = Duration.ofMillis(100);

    @Parameters(
            paramLabel = "TABLE",
            arity = "1..*",
            description = "share.schema.table, or the end of that where it is unique.")
    private List<String> tables = new ArrayList<>();

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(
            names = "--only",
            paramLabel = "lines|rows",
            description = "Compare only the lines, or only the rows. Default: both.")
    private @Nullable Part only;

    @Option(
            names = "--show",
            description = "Print the keys and values of up to " + EXAMPLES + " differences in each topic.")
    private boolean show;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "How long to wait for a snapshot or a move that is under way. Default: 10.")
    private int waitSeconds = (int) VerifyOptions.DEFAULTS.patience().toSeconds();

    @Option(names = "--json", description = "Print one line of JSON for each table.")
    private boolean json;

    @ParentCommand
    private @Nullable Main main;

    @Spec
    private CommandSpec command = CommandSpec.create();

    private long drawnNanos = System.nanoTime() - REDRAW_AFTER.toNanos();

    @Override
    public Integer call() {
        if (waitSeconds < 0) {
            throw ErrorCode.INVALID_REQUEST.error("--wait must not be negative.");
        }
        return config.use(this::verifyAll);
    }

    private int verifyAll(Config loaded, OfferedCommands commands) {
        PrintWriter out = command.commandLine().getOut();
        List<Verdict> verdicts = new ArrayList<>();
        try (PublisherAdmin admin = new PublisherAdmin(loaded)) {
            // A mistake in the last name should not wait for the first table's reading.
            for (String name : tables.stream()
                    .map(typed -> admin.table(typed).name())
                    .distinct()
                    .toList()) {
                Verification found = Verification.of(
                        name,
                        verify(admin, name).topics().stream()
                                .map(topic -> topic.withNotes(commands::complete))
                                .toList());
                if (json) {
                    out.println(Json.MAPPER.writeValueAsString(found));
                } else {
                    VerificationText.print(found, out);
                }
                verdicts.add(found.verdict());
            }
        }
        return switch (Collections.max(verdicts)) {
            case EQUAL -> ExitCode.OK;
            case UNKNOWN -> CANNOT_TELL;
            case DIFFERENT -> ExitCode.SOFTWARE;
        };
    }

    private Verification verify(PublisherAdmin admin, String name) {
        boolean isSeen = requireNonNull(main).output().isTerminal();
        try (ProgressBar bar =
                new ProgressBar(isSeen ? command.commandLine().getErr() : new PrintWriter(Writer.nullWriter()))) {
            return admin.verify(
                    name,
                    new VerifyOptions(
                            only == null ? Set.of(Part.values()) : Set.of(only),
                            Duration.ofSeconds(waitSeconds),
                            show ? EXAMPLES : 0,
                            (done, inAll, unit) -> {
                                if (System.nanoTime() - drawnNanos >= REDRAW_AFTER.toNanos()) {
                                    bar.show(
                                            inAll == 0 ? 0 : (double) done / inAll,
                                            String.format(Locale.ROOT, "%,d of %,d %s", done, inAll, unit));
                                    drawnNanos = System.nanoTime();
                                }
                            }));
        }
    }
}

package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.StartFrom;
import io.deltafeed.console.Printable;
import io.deltafeed.console.Terminal;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.Part;
import java.io.Console;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "checkpoint",
        description = {"Show, move or reset a table's position.", "It is safe while publishers run."},
        subcommands = {CheckpointCommand.Show.class, CheckpointCommand.MoveTo.class, CheckpointCommand.Reset.class},
        footer = {"  deltafeed checkpoint show", "  deltafeed checkpoint move orders --to snapshot"})
final class CheckpointCommand {
    private static final String TABLE = "share.schema.table, or the end of that where it is unique.";

    private CheckpointCommand() {}

    @Command(
            name = "show",
            description = "Print checkpoints as they are stored.",
            footer = "  deltafeed checkpoint show orders")
    static final class Show implements Runnable {
        @Parameters(paramLabel = "TABLE", arity = "0..1", description = TABLE + " Default: all.")
        private @Nullable String table;

        @Mixin
        private ConfigOption config = new ConfigOption();

        @Spec
        private CommandSpec command = CommandSpec.create();

        @Override
        public void run() {
            try (PublisherAdmin admin = new PublisherAdmin(config.load())) {
                admin.checkpoints(Optional.ofNullable(table))
                        .forEach((name, checkpoint) -> command.commandLine()
                                .getOut()
                                .println(Printable.line(name) + " "
                                        + checkpoint
                                                .map(found -> new String(found.toJson(), UTF_8))
                                                .orElse("has no checkpoint")));
                if (table == null) {
                    admin.requireAllFound();
                }
            }
        }
    }

    @Command(
            name = "move",
            description = "Go on from another position. It says first what that repeats or skips.",
            footer = {
                "  deltafeed checkpoint move orders --to 1200",
                "  deltafeed checkpoint move orders --to snapshot --only rows --yes"
            })
    static final class MoveTo extends Change {
        @Option(
                names = "--to",
                required = true,
                paramLabel = "WHERE",
                description = "The next version to publish, a timestamp, earliest, latest or snapshot."
                        + " Or current, to stay in place and accept a changed topic, format or feed.")
        private String to = "";

        @Override
        Optional<StartFrom> destination(PublisherAdmin admin, String table) {
            if (to.equalsIgnoreCase("current")) {
                return Optional.empty();
            }
            return Optional.of(StartFrom.parse(to)
                    .orElseThrow(() -> ErrorCode.INVALID_REQUEST.error(
                            "--to must be a version, a timestamp, earliest, latest, snapshot or current, not '" + to
                                    + "'.")));
        }
    }

    @Command(
            name = "reset",
            description = "Start again from the table's 'from'. It says first what that repeats or skips.",
            footer = "  deltafeed checkpoint reset orders")
    static final class Reset extends Change {
        @Override
        Optional<StartFrom> destination(PublisherAdmin admin, String table) {
            return Optional.of(admin.table(table).publish().from());
        }
    }

    abstract static class Change implements Callable<Integer> {
        @Parameters(paramLabel = "TABLE", description = TABLE)
        private String table = "";

        @Mixin
        private ConfigOption config = new ConfigOption();

        @Option(names = "--only", paramLabel = "lines|rows", description = "Leave the other where it is.")
        private @Nullable Part only;

        @Option(
                names = {"-y", "--yes"},
                description = "Do not ask. Without a terminal, nothing changes unless this is given.")
        private boolean yes;

        @Spec
        private CommandSpec command = CommandSpec.create();

        abstract Optional<StartFrom> destination(PublisherAdmin admin, String table);

        @Override
        public Integer call() {
            PrintWriter out = command.commandLine().getOut();
            try (PublisherAdmin admin = new PublisherAdmin(config.load())) {
                Move move = new Move(
                        table, destination(admin, table), only == null ? EnumSet.allOf(Part.class) : EnumSet.of(only));
                List<String> announced = new ArrayList<>();
                Optional<List<String>> effect = admin.move(move, preview -> {
                    announced.addAll(preview);
                    preview.forEach(out::println);
                    return yes || agrees();
                });
                if (effect.isEmpty()) {
                    out.println("Nothing has changed. To move it, run this again with --yes.");
                    return ExitCode.SOFTWARE;
                }
                out.println(
                        effect.get().equals(announced)
                                ? "Moved."
                                : "Moved. The table had advanced meanwhile. " + String.join(" ", effect.get()));
                return ExitCode.OK;
            }
        }

        private static boolean agrees() {
            Console console = Terminal.console();
            String answer = console == null ? null : console.readLine("Move it? [y/N] ");
            return answer != null && answer.strip().matches("(?i)y|yes");
        }
    }
}

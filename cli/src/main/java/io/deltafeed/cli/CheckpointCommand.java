package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.Config;
import io.deltafeed.console.Printable;
import io.deltafeed.console.Terminal;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.Mover;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.Part;
import java.io.Console;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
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
        description = {
            "Show, move or reset a table's position.",
            "The position of a table's lines is its checkpoint, and that of its rows is its cursor. These commands are safe while publishers run."
        },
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
                "  deltafeed checkpoint move orders returns --to snapshot --only rows --yes"
            })
    static final class MoveTo extends Change {
        @Option(
                names = "--to",
                required = true,
                paramLabel = "WHERE",
                description =
                        "The next version to publish, a timestamp, earliest, latest or snapshot."
                                + " Or current, to stay in place and accept changed settings, such as the topic, the format or the keys.")
        private String to = "";

        @Override
        Optional<Start> destination(PublisherAdmin admin, String table) {
            if (to.equalsIgnoreCase("current")) {
                return Optional.empty();
            }
            return Optional.of(Start.parse(to)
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
        Optional<Start> destination(PublisherAdmin admin, String table) {
            return Optional.of(admin.startOf(table));
        }
    }

    abstract static class Change implements Callable<Integer> {
        @Parameters(paramLabel = "TABLE", arity = "1..*", description = TABLE + " Give several to move them all.")
        private List<String> tables = new ArrayList<>();

        @Mixin
        private ConfigOption config = new ConfigOption();

        @Option(
                names = "--only",
                paramLabel = "lines|rows",
                description = "Move only the lines, or only the rows. Default: both.")
        private @Nullable Part only;

        @Option(
                names = {"-y", "--yes"},
                description = "Do not ask. Without a terminal, nothing changes unless this is given.")
        private boolean yes;

        @Spec
        private CommandSpec command = CommandSpec.create();

        abstract Optional<Start> destination(PublisherAdmin admin, String table);

        @Override
        public Integer call() {
            return config.use(this::change);
        }

        private int change(Config loaded, OfferedCommands commands) {
            Consumer<String> out =
                    line -> command.commandLine().getOut().println(Printable.line(commands.complete(line)));
            try (PublisherAdmin admin = new PublisherAdmin(loaded)) {
                Map<Mover, List<String>> previews = preview(admin, out);
                if (!yes && !agrees(previews.size())) {
                    out.accept("Nothing has changed. To move " + (previews.size() == 1 ? "it" : "them")
                            + ", run this again with --yes.");
                    return ExitCode.SOFTWARE;
                }
                previews.forEach((mover, preview) -> {
                    List<String> effect = mover.apply();
                    out.accept((previews.size() == 1 ? "Moved." : "Moved " + mover.table() + ".")
                            + (effect.equals(preview)
                                    ? ""
                                    : " The table had advanced meanwhile. " + String.join(" ", effect)));
                });
                return ExitCode.OK;
            }
        }

        /** Every table is tried before any is moved, so that a mistake in one name changes nothing. */
        private Map<Mover, List<String>> preview(PublisherAdmin admin, Consumer<String> out) {
            List<String> names = tables.stream()
                    .map(typed -> admin.table(typed).name())
                    .distinct()
                    .toList();
            Set<Part> parts = only == null ? EnumSet.allOf(Part.class) : EnumSet.of(only);
            Map<Mover, List<String>> previews = new LinkedHashMap<>();
            for (String name : names) {
                if (names.size() > 1) {
                    out.accept(name);
                }
                String indent = names.size() > 1 ? "  " : "";
                Mover mover = admin.prepare(new Move(name, destination(admin, name), parts));
                List<String> preview = mover.preview();
                preview.forEach(line -> out.accept(indent + line));
                mover.warnings().forEach(line -> out.accept(indent + "Warning: " + line));
                previews.put(mover, preview);
            }
            return previews;
        }

        private static boolean agrees(int tables) {
            Console console = Terminal.console();
            String answer =
                    console == null ? null : console.readLine(tables == 1 ? "Move it? [y/N] " : "Move them? [y/N] ");
            return answer != null && answer.strip().matches("(?i)y|yes");
        }
    }
}

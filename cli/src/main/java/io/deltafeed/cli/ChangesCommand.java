package io.deltafeed.cli;

import io.deltafeed.catalog.Lake;
import io.deltafeed.config.TableConfig;
import io.deltafeed.console.FileErrors;
import io.deltafeed.console.Logs;
import io.deltafeed.console.Printable;
import io.deltafeed.console.StandardOutput;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Timestamps;
import io.deltafeed.export.Export;
import io.deltafeed.export.Printer;
import io.deltafeed.export.Selection;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Start;
import io.deltafeed.policy.Policy;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.runtime.HeapPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "changes",
        description = {
            "Print a table's changed rows, without Kafka or a server.",
            "They are readable on a terminal, and one JSON event a line in a pipe."
        },
        footer = {
            "  deltafeed changes s3://lake/orders",
            "  deltafeed changes lake/orders --from 12 --keys id --follow",
            "  deltafeed changes partner.share#sales.default.orders --from snapshot --follow",
            "  deltafeed changes orders --from snapshot --position-file orders.position >> orders.jsonl"
        })
final class ChangesCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "TABLE_OR_LOCATION",
            description =
                    "A folder; an s3:, abfss:, gs:, uc: or glue: location; or PROFILE#share.schema.table. Or a configured table's name, whose keys and policy then apply.")
    private String table = "";

    @Option(
            names = "--from",
            paramLabel = "WHERE",
            description =
                    "The first version; a timestamp; earliest; latest, for new commits only; or snapshot, for all rows. Default: the latest commit that changed rows.")
    private @Nullable String from;

    @Option(
            names = "--to",
            paramLabel = "WHERE",
            description = "The last version, or a timestamp. Default: the latest.")
    private @Nullable String to;

    @Mixin
    private KeysOption keys = new KeysOption();

    @Option(
            names = "--feed",
            paramLabel = "changes|files|auto",
            description =
                    "Read the change feed, or the files that commits add and remove. With auto, each version is read from its change feed if that is on. Default: the change feed if it is on at the first version.")
    private @Nullable Feed feed;

    @Option(
            names = "--duplicate-keys",
            paramLabel = "stop|allow",
            description = "What to do where different rows have one key. Default: the table's setting, or else stop.")
    private @Nullable DuplicateKeys duplicateKeys;

    @Option(
            names = "--unchanged",
            paramLabel = "auto|send|skip",
            description =
                    "With keys, what to do with a row that was written again as it was. Default: the table's setting, or else auto, which prints it only if the change feed has it.")
    private @Nullable UnchangedRows unchanged;

    @Option(names = "--flat", description = "Print rows as Delta's own change feed has them, without an envelope.")
    private boolean flat;

    @Option(names = "--json", description = "Print JSON also on a terminal.")
    private boolean json;

    @Option(
            names = {"-f", "--follow"},
            description = "Wait for more commits, until Ctrl-C or the end that --to gives.")
    private boolean follow;

    @Option(
            names = "--position-file",
            paramLabel = "FILE",
            description = "Keep the place in this file. If it exists, go on from there, whatever --from says.")
    private @Nullable Path positionFile;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Append the events to this file, in place of standard output.")
    private @Nullable Path output;

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Mixin
    private CatalogOption catalog = new CatalogOption();

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws InterruptedException {
        Logs.warningsOnly();
        Selection selection = new Selection(
                Optional.ofNullable(from).map(ChangesCommand::start),
                Optional.ofNullable(to).flatMap(ChangesCommand::end),
                keys.columns(),
                Optional.ofNullable(feed),
                flat ? EventForm.Envelope.FLAT : EventForm.Envelope.DEBEZIUM,
                Optional.ofNullable(duplicateKeys),
                Optional.ofNullable(unchanged));
        try (Lake lake = new Lake(HeapPlan.forReading())) {
            NamedTable named = NamedTable.open(table, config, catalog, lake);
            try (SettingsWatch settings = new SettingsWatch(named, config, lake)) {
                return export(named, settings, selection);
            }
        }
    }

    private int export(NamedTable named, SettingsWatch settings, Selection selection) throws InterruptedException {
        try (StandardOutput appended = output == null ? null : StandardOutput.appendingTo(output)) {
            StandardOutput out =
                    appended != null ? appended : ((Main) command.root().userObject()).output();
            if (positionFile != null) {
                // The stored position never passes half an event, so this run prints that event again.
                out.mendLastLine();
            }
            return run(new Export(
                    named.config(),
                    named.deltaLog(),
                    settings::requireUnchanged,
                    selection,
                    Optional.ofNullable(positionFile),
                    outputs(out, named.config())));
        } catch (DeltafeedException failure) {
            throw Policy.redact(named.config().policy(), failure);
        } catch (IOException failure) {
            if (StandardOutput.isClosedPipe(failure)) {
                return ExitCode.OK;
            }
            throw ErrorCode.STORAGE_DENIED.error(
                    "Cannot write the output: " + FileErrors.reason(failure) + ".", failure);
        }
    }

    private int run(Export export) throws IOException, InterruptedException {
        if (!export.run(follow, StopSignal.listen()::received) && !follow) {
            command.commandLine().getErr().println("deltafeed: Interrupted before the last event.");
            return ExitCode.SOFTWARE;
        }
        return ExitCode.OK;
    }

    private Export.Outputs outputs(StandardOutput out, TableConfig shown) {
        Consumer<String> notes = note -> command.commandLine()
                .getErr()
                .println("deltafeed: " + Printable.line(Policy.redact(shown.policy(), note)));
        UnaryOperator<String> emphasis = Ansi.AUTO.enabled()
                ? text -> Ansi.Style.bold.on() + text + Ansi.Style.reset.on()
                : UnaryOperator.identity();
        return new Export.Outputs(
                out,
                json || !out.isTerminal()
                        ? Printer.json(out.bytes(), out.isTerminal())
                        : Printer.readable(out.bytes(), shown.name(), emphasis, notes),
                notes);
    }

    private static Start start(String text) {
        return Start.parse(text.strip())
                .orElseThrow(() -> ErrorCode.INVALID_REQUEST.error("--from must be a version, a timestamp such as "
                        + Timestamps.EXAMPLE + ", earliest, latest or snapshot, not '" + text + "'."));
    }

    /** Parses the end of the range, which is empty if it is the latest version. */
    private static Optional<Bound> end(String text) {
        Start parsed = Start.parse(text.strip()).orElse(null);
        if (parsed instanceof Bound given) {
            return Optional.of(given);
        } else if (parsed == Start.LATEST) {
            return Optional.empty();
        }
        throw ErrorCode.INVALID_REQUEST.error(
                "--to must be a version, or a timestamp such as " + Timestamps.EXAMPLE + ", not '" + text + "'.");
    }
}

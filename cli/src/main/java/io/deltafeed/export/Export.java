package io.deltafeed.export;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.config.TableConfig;
import io.deltafeed.console.StandardOutput;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code deltafeed changes}. It prints events, and stores the position behind them. The position never passes an
 * event that has not been written.
 */
public final class Export {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

    /**
     * Where an export writes.
     *
     * @param notes for all that is not an event
     */
    public record Outputs(StandardOutput out, Printer printer, Consumer<String> notes) {}

    private final DeltaTable table;
    private final VersionFinder versions;
    private final Runnable requireSettings;
    private final Optional<Bound> end;
    private final Outputs outputs;
    private final Optional<PositionFile> file;
    private final RowOptions options;
    private StreamPosition position;
    private @Nullable StreamPosition saved;
    private long savedNanos;
    private boolean isRetrying;

    /**
     * A position file that exists takes the place of the selection's start. It waits for storage.
     *
     * @param requireSettings throws once the table's settings are no longer those of {@code config}
     */
    public Export(
            TableConfig config,
            DeltaTable table,
            Runnable requireSettings,
            Selection selection,
            Optional<Path> positionFile,
            Outputs outputs) {
        this.table = table;
        this.versions = new VersionFinder(table, config.startVersion());
        this.requireSettings = requireSettings;
        this.end = selection.to();
        this.outputs = outputs;
        this.file = positionFile.map(PositionFile::new);
        ExportPlanner planner = new ExportPlanner(config, versions, selection, outputs.notes());
        Optional<PositionFile.Stored> stored = file.flatMap(PositionFile::read);
        Machine.Alarm slowStart = table.lane()
                .after(Progress.FIRST_AFTER, () -> outputs.notes().accept("Reading the table to find where to start."));
        try {
            ExportPlanner.Plan plan = stored.map(planner::resume).orElseGet(planner::begin);
            this.options = plan.options();
            this.position = plan.position();
        } catch (DeltafeedException failure) {
            throw withRemedy(failure, stored.isPresent() ? file : Optional.empty());
        } finally {
            slowStart.cancel();
        }
    }

    /**
     * Delivers what the table has now, or if it follows, each commit until the selection's end. The events before a failure
     * are delivered. Returns false if it was stopped first.
     */
    public boolean run(boolean follows, BooleanSupplier stopped) throws IOException, InterruptedException {
        // A start that is "latest" today must be stored today, or the next run would miss what came between.
        save();
        Progress progress = new Progress(outputs.notes(), outputs.out().isTerminal(), System.nanoTime());
        try (RowStream stream = open(follows);
                EventCursor events = new EventCursor(stream, position)) {
            while (!events.isFinished() && !stopped.getAsBoolean()) {
                if (!events.await(LOOK_INTERVAL)) {
                    outputs.printer().flush();
                }
                long count = 0;
                for (boolean mayPrint = settingsHold(follows, stream); mayPrint && events.isReady(); count++) {
                    outputs.printer().print(events);
                }
                boolean isIdle = position.equals(events.position()) && position.inVersion() == null;
                position = events.position();
                progress.add(count, position.nextVersion(), stream.lastVersion(), System.nanoTime());
                if (isIdle || (file.isPresent() && System.nanoTime() - savedNanos >= SAVE_INTERVAL.toNanos())) {
                    save();
                }
            }
            save();
            return events.isFinished();
        } catch (DeltafeedException failure) {
            save();
            throw withRemedy(failure, file);
        }
    }

    private RowStream open(boolean follows) {
        if (follows) {
            return RowStream.follow(table, options, RowCursor.at(position, options), end);
        }
        long last = versions.lastVersion(end, -1, table.latestVersion());
        return file.isPresent()
                ? RowStream.openForCopy(table, options, position, last)
                : RowStream.open(table, options, position, last);
    }

    /** Returns false while a run that follows cannot look its settings up. It says once that something is being retried. */
    private boolean settingsHold(boolean follows, RowStream stream) throws InterruptedException {
        try {
            requireSettings.run();
            noteRetry(stream.retrying());
            return true;
        } catch (DeltafeedException failure) {
            if (!follows || !failure.isPassing()) {
                throw failure;
            }
            noteRetry(Optional.of(failure));
            Thread.sleep(SAVE_INTERVAL.toMillis());
            return false;
        }
    }

    private void noteRetry(Optional<DeltafeedException> fault) {
        if (fault.isPresent() && !isRetrying) {
            outputs.notes().accept(fault.get().getMessage() + " Trying again until it works.");
        }
        isRetrying = fault.isPresent();
    }

    private void save() throws IOException {
        outputs.printer().finish();
        if (file.isPresent() && !position.equals(saved)) {
            outputs.out().sync();
            file.get().write(options, position);
            saved = position;
        }
        savedNanos = System.nanoTime();
    }

    private DeltafeedException withRemedy(DeltafeedException failure, Optional<PositionFile> inTheWay) {
        String again =
                inTheWay.map(stored -> "remove " + stored.file() + " and ").orElse("");
        return failure.withRemedy(
                switch (failure.code()) {
                    case FEED_OFF -> "To read the data files while the feed is off, use --feed auto.";
                    case DUPLICATE_KEY ->
                        "Name unique keys with --keys, or add --duplicate-keys allow to get every row.";
                    case TABLE_REPLACED, HISTORY_LOST, FILE_MISSING, POSITION_UNSAFE ->
                        "For the table as it is now, " + again + "use --from snapshot, into an empty copy.";
                    case TABLE_NOT_FOUND -> table.wasAbsent() ? Whereabouts.of(table) : "";
                    default -> "";
                });
    }
}

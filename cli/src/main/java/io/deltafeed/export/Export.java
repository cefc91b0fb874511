package io.deltafeed.export;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.changes.Bound;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.TableConfig;
import io.deltafeed.console.StandardOutput;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.LogHead;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.Machine;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of {@code deltafeed changes}: it finds its start, and delivers what there is, once or as commits come. */
public final class Export {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration STOP_LOOK_INTERVAL = Duration.ofMillis(100);

    /**
     * Where an export writes.
     *
     * @param notes for all that is not an event
     */
    public record Outputs(StandardOutput out, Printer printer, Consumer<String> notes) {}

    private final DeltaTable table;
    private final Runnable requireSettings;
    private final SharedHistory history;
    private final Optional<Bound> end;
    private final Consumer<String> notes;
    private final Optional<PositionFile> file;
    private final Delivery delivery;
    private @Nullable LogHead delivered;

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
        this.requireSettings = requireSettings;
        this.table = table;
        this.history = new SharedHistory(table, config.startVersion());
        this.end = selection.to();
        this.notes = outputs.notes();
        this.file = positionFile.map(PositionFile::new);
        StartFinder finder = new StartFinder(config, table, selection, notes);
        Optional<PositionFile.Stored> stored = file.flatMap(PositionFile::read);
        Machine.Alarm slowStart = table.lane()
                .after(Progress.FIRST_AFTER, () -> notes.accept("Reading the table to find where to start."));
        try {
            this.delivery = new Delivery(
                    table, requireSettings, stored.map(finder::resume).orElseGet(finder::find), outputs, file);
        } catch (DeltafeedException failure) {
            throw withRemedy(failure, stored.isPresent() ? file : Optional.empty());
        } finally {
            slowStart.cancel();
        }
    }

    /** Delivers what the table has now. Returns whether that was all, which it is unless it was stopped. */
    public boolean catchUp(BooleanSupplier stopped) throws IOException {
        return catchUp(false, stopped);
    }

    private boolean catchUp(boolean isFollowing, BooleanSupplier stopped) throws IOException {
        try {
            requireSettings.run();
            LogHead head = table.head();
            if (head.equals(delivered)) {
                return true;
            }
            delivery.position().anchor().requireIn(table, head.version());
            long last = history.lastVersion(end, -1, head.version());
            delivery.deliver(last, isFollowing, stopped);
            delivered = head;
            return delivery.position().nextVersion() > last;
        } catch (DeltafeedException failure) {
            throw withRemedy(failure, file);
        }
    }

    /** Delivers each commit as it comes, until the selection's end. It outlasts faults of storage. */
    public void follow(BooleanSupplier stopped) throws IOException, InterruptedException {
        Semaphore commits = new Semaphore(0);
        try (TableFiles.Watch unused = table.watch(commits::release).orElse(() -> {})) {
            for (int failures = 0; !stopped.getAsBoolean(); ) {
                Duration pause = POLL_INTERVAL;
                try {
                    Instant now = Instant.now();
                    commits.drainPermits();
                    if (catchUp(true, stopped) && hasEnded(now)) {
                        return;
                    }
                    failures = 0;
                } catch (DeltafeedException failure) {
                    if (!failure.isPassing()) {
                        throw failure;
                    } else if (++failures == 1) {
                        notes.accept(failure.getMessage() + " Trying again until it works.");
                    }
                    pause = Backoff.after(failure, failures, Duration.ZERO);
                }
                rest(pause, commits, stopped);
            }
        }
    }

    private boolean hasEnded(Instant lastLook) {
        Bound last = end.orElse(null);
        return (last instanceof Bound.Version given && delivery.position().nextVersion() > given.version())
                || (last instanceof Bound.Time at && lastLook.isAfter(at.time()));
    }

    private static void rest(Duration pause, Semaphore commits, BooleanSupplier stopped) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + pause.toNanos();
        while (!stopped.getAsBoolean() && System.nanoTime() - deadlineNanos < 0) {
            if (commits.tryAcquire(STOP_LOOK_INTERVAL.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        }
    }

    private DeltafeedException withRemedy(DeltafeedException failure, Optional<PositionFile> inTheWay) {
        String again =
                inTheWay.map(stored -> "remove " + stored.file() + " and ").orElse("");
        String remedy = switch (failure.code()) {
            case FEED_OFF -> "To read the files that commits add and remove, use --feed files.";
            case DUPLICATE_KEY -> "Name unique keys with --keys, or add --duplicate-keys allow to get every row.";
            case TABLE_REPLACED, HISTORY_LOST, FILE_MISSING, POSITION_UNSAFE ->
                "For the table as it is now, " + again + "use --from snapshot, into an empty copy.";
            case TABLE_NOT_FOUND -> table.wasAbsent() ? Whereabouts.of(table) : "";
            default -> "";
        };
        return remedy.isEmpty() ? failure : failure.code().error(failure.getMessage() + " " + remedy, failure);
    }
}

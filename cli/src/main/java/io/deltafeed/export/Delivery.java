package io.deltafeed.export;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Prints events, and stores the position behind them. The position never passes an event that has not been written. */
final class Delivery {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

    private final DeltaTable table;
    private final Runnable requireSettings;
    private final RowOptions options;
    private final Export.Outputs outputs;
    private final Optional<PositionFile> file;
    private StreamPosition position;
    private @Nullable StreamPosition saved;
    private long savedNanos;

    Delivery(
            DeltaTable table,
            Runnable requireSettings,
            Start start,
            Export.Outputs outputs,
            Optional<PositionFile> file) {
        this.table = table;
        this.requireSettings = requireSettings;
        this.options = start.options();
        this.position = start.position();
        this.outputs = outputs;
        this.file = file;
    }

    StreamPosition position() {
        return position;
    }

    /** Goes on to the end of that version, unless it is stopped. The events before a failure are delivered. */
    void deliver(long lastVersion, boolean isFollowing, BooleanSupplier stopped) throws IOException {
        // A start that is "latest" today must be stored today, or the next run would miss what came between.
        save();
        RowStream stream = isFollowing || file.isPresent()
                ? RowStream.openForCopy(table, options, position, lastVersion)
                : RowStream.open(table, options, position, lastVersion);
        try (EventCursor events = stream.cursor()) {
            Progress progress =
                    new Progress(outputs.notes(), lastVersion, outputs.out().isTerminal(), System.nanoTime());
            while (!events.isFinished() && !stopped.getAsBoolean()) {
                long count = printNextBatch(events);
                position = events.position();
                progress.add(count, position.nextVersion(), System.nanoTime());
                if (file.isPresent() && System.nanoTime() - savedNanos >= SAVE_INTERVAL.toNanos()) {
                    save();
                }
            }
        } catch (DeltafeedException failure) {
            save();
            throw failure;
        }
        save();
    }

    private long printNextBatch(EventCursor events) throws IOException {
        if (!events.await(LOOK_INTERVAL)) {
            outputs.printer().flush();
        }
        requireSettings.run();
        long count = 0;
        for (; events.isReady(); count++) {
            outputs.printer().print(events);
        }
        return count;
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
}

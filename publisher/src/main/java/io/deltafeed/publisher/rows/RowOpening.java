package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Makes every check that a {@link RowReader} needs before its first event. It waits for storage and for Kafka. */
final class RowOpening {
    /** @param firstBatch a step to a start that is not the stored cursor, or a heartbeat */
    record Opened(Cursor start, Destinations topics, Optional<RowBatch> firstBatch) {}

    private final PublishedTable table;
    private final RowReader.Request request;
    private final Checkpoint checkpoint;
    private final TopicAccess kafka;
    private volatile OptionalLong latestVersion = OptionalLong.empty();

    RowOpening(PublishedTable table, RowReader.Request request, TopicAccess kafka) {
        this.table = table;
        this.request = request;
        this.checkpoint = request.checkpoint();
        this.kafka = kafka;
    }

    /** The table's latest version at the opening, or the checkpoint's if there was no need to ask. Any thread may read it. */
    OptionalLong latestVersion() {
        return latestVersion;
    }

    /**
     * Empty if a later move has replaced the checkpoint. The reader then stays idle until the topology reaches the newer one.
     *
     * @param onLostCursor is given a cursor that must be stored, although the opening then fails
     */
    Optional<Opened> open(RowWarnings warnings, Consumer<Cursor> onLostCursor) {
        if (kafka.hasOverruled(table.name(), checkpoint)) {
            return Optional.empty();
        }
        table.requireOwnKeys();
        Cursor stored = request.stored();
        long askedMillis = System.currentTimeMillis();
        // Rows with nothing to read leave the log to their lines, which spares a restart a listing for each table.
        if (stored == null || !isCurrent(stored)) {
            askForLatest();
        }
        RowStart starts = new RowStart(table, checkpoint, this::askForLatest, kafka);
        DeltafeedException recoverFrom = request.recoverFrom();
        Cursor found = recoverFrom == null ? starts.cursor(stored) : starts.recovery(stored, recoverFrom);
        if (stored == null && found.target() == null) {
            onLostCursor.accept(found);
        }
        Cursor checked = PositionGuard.ofRows(table, found).checkSettings(found, checkpoint);
        Destinations topics = Destinations.check(table, checked, kafka);
        Cursor start = starts.withHealing(checked, requireNonNull(found.target()), topics.rows());
        warnings.logOnce(start, this::askForLatest);
        long goal = checkpoint.completeVersion();
        if (start.nextVersion() <= goal && askForLatest() < goal) {
            // The log is shorter than the checkpoint, so this throws TABLE_REPLACED.
            checkpoint.anchor().requireIn(table.deltaLog());
        }
        Opened opened = new Opened(start, topics, firstBatch(start, askedMillis));
        latestVersion = OptionalLong.of(latestVersion.orElse(goal));
        return Optional.of(opened);
    }

    private Optional<RowBatch> firstBatch(Cursor start, long askedMillis) {
        if (!start.equals(request.stored())) {
            return Optional.of(RowBatch.withoutRecords(new RowBatch.Step(), start));
        }
        boolean isQuiet = request.wantsHeartbeat()
                && askForLatest() == start.completeVersion()
                && !start.anchor().isReplacedIn(table.deltaLog());
        return isQuiet
                ? Optional.of(RowBatch.withoutRecords(new RowBatch.Heartbeat(askedMillis), start))
                : Optional.empty();
    }

    /** Settings that differ may only be incomplete, because the table's catalog is away. Asking the log tells. */
    private boolean isCurrent(Cursor stored) {
        RowTarget target = stored.target();
        return !stored.isMovedBy(checkpoint.rows())
                && stored.nextVersion() > checkpoint.completeVersion()
                && target != null
                && target.equals(RowTarget.of(table, target.topicId(), target.partitions()));
    }

    /** Only the first call asks storage. */
    private long askForLatest() {
        if (latestVersion.isEmpty()) {
            latestVersion = OptionalLong.of(table.deltaLog().latestVersion(checkpoint.version()));
        }
        return latestVersion.getAsLong();
    }
}

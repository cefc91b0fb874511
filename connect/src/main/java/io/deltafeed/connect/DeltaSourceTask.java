package io.deltafeed.connect;

import static java.util.stream.Collectors.joining;

import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.core.ErrorCode;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Follows its share of a connector's tables. A table that stops leaves the others running, and the task fails with the last one. */
public final class DeltaSourceTask extends SourceTask {
    /** The worker can pause or stop a task only between two polls. */
    private static final Duration PATIENCE = Duration.ofMillis(200);

    private static final Duration LONGEST_LISTING = Duration.ofSeconds(3);
    private static final int MAX_STOPS_SHOWN = 10;

    private record Running(
            Settings settings,
            SharedLake lake,
            InventoryWatch watch,
            TaskTables tables,
            Outbox out,
            TaskMetrics metrics) {}

    private final AtomicBoolean hasCommitted = new AtomicBoolean();
    private volatile boolean dropsHeartbeats;
    private volatile @Nullable Running running;

    @Override
    public String version() {
        return DeltaSourceConnector.VERSION;
    }

    @Override
    public synchronized void start(Map<String, String> taskProperties) {
        Map<String, String> properties = new HashMap<>(taskProperties);
        Assignment assignment = Assignment.removeFrom(properties);
        Settings settings = Settings.of(properties);
        Outbox out = new Outbox();
        // This may fail, so it comes before anything that would have to be closed.
        FirstStart first = FirstStart.of(settings, context.offsetStorageReader(), out);
        SharedLake lake = SharedLake.join(settings.memoryBytes());
        InventoryWatch watch = lake.lake().watch(Clock.systemUTC(), assignment::includes, inventory -> {});
        TaskTables tables = new TaskTables(settings, first, context.offsetStorageReader());
        TaskMetrics metrics = new TaskMetrics(settings.connector(), assignment.task(), tables, watch, lake);
        running = new Running(settings, lake, watch, tables, out, metrics);
        watch.follow(settings.config());
        // Otherwise a table of a catalog would begin with a fault, only because the catalog has not answered yet.
        watch.afterFirstLook(LONGEST_LISTING);
        metrics.register();
    }

    @Override
    public synchronized @Nullable List<SourceRecord> poll() throws InterruptedException {
        Running task = running;
        if (task == null) {
            return null;
        }
        task.tables().follow(task.watch().inventory());
        if (hasCommitted.getAndSet(false)) {
            task.tables().noteCommit();
        }
        requireHeartbeats(task);
        reportStops(task);
        task.out().awaitRoom(task.lake().recordBytes(), PATIENCE);
        task.tables().giveOut(task.out(), PATIENCE);
        return task.out().isEmpty() ? null : task.out().take();
    }

    @Override
    public void commit() {
        hasCommitted.set(true);
    }

    /** The metadata is null for a record that a transform has dropped. */
    @Override
    public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        Running task = running;
        if (task != null && record instanceof EventRecord event) {
            task.out().release(event);
        } else if (task != null && metadata == null) {
            dropsHeartbeats = true;
        }
    }

    @Override
    public synchronized void stop() {
        Running task = running;
        running = null;
        if (task != null) {
            try (SharedLake lake = task.lake();
                    InventoryWatch watch = task.watch();
                    TaskTables tables = task.tables()) {
                task.metrics().unregister();
            }
        }
    }

    private void requireHeartbeats(Running task) {
        if (dropsHeartbeats && task.tables().readers().stream().anyMatch(TableReader::awaitsStoring)) {
            throw new ConnectException(
                    ErrorCode.INVALID_CONFIGURATION + ": A transform drops the records for "
                            + task.settings().topics().heartbeats()
                            + ", so the table's start cannot be stored. Give that transform a predicate which spares this topic.");
        }
    }

    private static void reportStops(Running task) {
        Collection<TableReader> readers = task.tables().readers();
        if (haveAllStopped(readers)) {
            // A table that has been dropped stops too, but then leaves the inventory.
            task.watch().inventory().config().tables().stream()
                    .findFirst()
                    .ifPresent(any -> task.watch().afterLookingFor(any.name(), LONGEST_LISTING));
            task.tables().follow(task.watch().inventory());
        }
        if (haveAllStopped(readers)) {
            throw new ConnectException(
                    task.metrics().getStops().stream().limit(MAX_STOPS_SHOWN).collect(joining("\n")));
        }
        readers.forEach(reader -> reader.announceStop(task.out()));
    }

    private static boolean haveAllStopped(Collection<TableReader> readers) {
        return !readers.isEmpty()
                && readers.stream().allMatch(reader -> reader.stop().isPresent());
    }
}

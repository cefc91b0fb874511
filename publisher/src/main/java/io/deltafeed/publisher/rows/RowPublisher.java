package io.deltafeed.publisher.rows;

import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Backoff;
import io.deltafeed.runtime.RateLimit;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the topology for as long as any table has {@code rows}, and starts it again when it fails. Thread-safe. */
public final class RowPublisher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RowPublisher.class);
    private static final long LOOK_INTERVAL_MILLIS = 250;
    private static final Duration RESTART_DELAY = Duration.ofSeconds(1);
    private static final Duration RESTART_DELAY_IF_DENIED = Duration.ofSeconds(10);
    private static final Duration BUG_FORGOTTEN_AFTER = Duration.ofHours(1);
    private static final Duration PATIENCE = Duration.ofMillis(30);
    /** A tick's round trip then takes a second or more. */
    private static final Duration PATIENCE_IF_KAFKA_IS_SLOW = Duration.ofMillis(200);

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(6);

    private final Cluster cluster;
    private final RowSink.Context sinks;
    private final ScheduledExecutorService supervisor =
            Executors.newSingleThreadScheduledExecutor(Threads.named("rows-supervisor"));
    private volatile RowSink.Tables tables = RowSink.Tables.NONE;

    /** Once the last table is dropped, the topology is still needed to say so. */
    private volatile boolean isNeeded;

    // Written by the supervisor alone.
    private volatile @Nullable TopologyRun run;
    private volatile @Nullable DeltafeedException failure;
    private long restartNanos = System.nanoTime();
    private int bugs;

    @SuppressWarnings("FutureReturnValueIgnored") // look() lets no exception escape.
    public RowPublisher(Cluster cluster, StatusBoard board, RateLimit bytes) {
        this.cluster = cluster;
        Slices slices = new Slices(() -> cluster.link().slowdown() == null ? PATIENCE : PATIENCE_IF_KAFKA_IS_SLOW);
        this.sinks =
                new RowSink.Context(() -> tables, RowReader.newParking(), new RoutineReaders(), slices, bytes, board);
        supervisor.scheduleWithFixedDelay(
                this::look, LOOK_INTERVAL_MILLIS, LOOK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Publishes the rows of those that have {@code rows}. One that is the same object as before goes on undisturbed. */
    public void publish(Collection<PublishedTable> published, InventoryWatch inventories) {
        Map<String, PublishedTable> withRows = published.stream()
                .filter(table -> table.publish().rows().isPresent())
                .collect(Collectors.toMap(PublishedTable::name, table -> table));
        tables = new RowSink.Tables(withRows, inventories::findsDropped);
        isNeeded = !withRows.isEmpty()
                || inventories.inventory().declared().discoveries().stream()
                        .anyMatch(DiscoveryConfig::announcesProgress);
        supervisor.execute(this::look);
    }

    /** Whether the table's rows are known to be another process's. */
    public boolean belongToAnother(String table) {
        TopologyRun now = run;
        return now != null && now.isRunning() && !now.owns(table);
    }

    /** Why the topology is not running, until it runs again. */
    public @Nullable DeltafeedException failure() {
        return failure;
    }

    @Override
    public void close() {
        if (supervisor.isShutdown()) {
            return;
        }
        isNeeded = false;
        tables = RowSink.Tables.NONE;
        supervisor.execute(this::stop);
        supervisor.shutdown();
        try {
            if (!supervisor.awaitTermination(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.debug("Kafka Streams is still closing");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        sinks.parked().close();
    }

    private void look() {
        try {
            TopologyRun now = run;
            Throwable cause = now == null ? null : now.failure();
            if (!isNeeded) {
                stop();
                failure = null;
            } else if (cause != null) {
                failed(cause);
                stop();
            } else if (now != null) {
                failure = now.isRunning() ? null : failure;
            } else if (System.nanoTime() - restartNanos >= 0) {
                run = new TopologyRun(cluster, sinks);
            }
        } catch (RuntimeException e) {
            failed(e);
        }
    }

    private void failed(Throwable cause) {
        DeltafeedException before = failure;
        DeltafeedException bug = Bugs.in(cause);
        DeltafeedException explained = bug != null ? bug : cluster.clients().explain(cause, "publish rows");
        Duration pause = explained.isPassing() ? RESTART_DELAY : RESTART_DELAY_IF_DENIED;
        if (bug != null) {
            bugs = System.nanoTime() - restartNanos > BUG_FORGOTTEN_AFTER.toNanos() ? 1 : bugs + 1;
            pause = Backoff.afterInterruptingOthers(bugs);
            LOG.error("Unexpected failure in the rows, which start again in {} s", pause.toSeconds(), cause);
        } else if (before == null || !before.getMessage().equals(explained.getMessage())) {
            LOG.warn("All rows are waiting ({}): {}", explained.code(), explained.getMessage());
            LOG.debug("The cause", cause);
        }
        failure = explained;
        restartNanos = System.nanoTime() + pause.toNanos();
    }

    private void stop() {
        TopologyRun ending = run;
        run = null;
        if (ending != null) {
            ending.close();
        }
    }
}

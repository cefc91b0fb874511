package io.deltafeed.publisher.lines;

import io.deltafeed.config.PublisherConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.Pace;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.RateLimit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Publishes the lines of this process's share of the tables. Thread-safe. */
public final class LinePublisher implements AutoCloseable {
    /** If more tables than this need a step at once, they queue for it, so that no fresh commit waits behind them. */
    private static final int CROWD = 100;

    private final Ownership ownership;
    private final FirstListings listings;
    private final LineRunner.Context context;
    private final Map<String, LineRunner> runners = new ConcurrentHashMap<>();

    /** @param onFatal is told if the process is no longer fit to go on, as when it runs out of memory */
    public LinePublisher(Cluster cluster, StatusBoard board, RateLimit bytes, Consumer<Error> onFatal) {
        this.listings = new FirstListings(cluster, this::wakeUnsettled);
        this.ownership = new Ownership(cluster, this::wakeUnsettled);
        this.context = new LineRunner.Context(ownership, board, bytes, listings, onFatal);
    }

    /** Give it each inventory before {@link #publish} gets that inventory's tables. */
    public FirstListings listings() {
        return listings;
    }

    /** Joins the group that shares the tables out. */
    public void start() {
        ownership.start();
    }

    /** Publishes the lines of these tables. One that is the same object as before goes on undisturbed. */
    @SuppressWarnings("ReferenceEquality") // What has not changed is the same object.
    public synchronized void publish(Map<String, PublishedTable> tables, PublisherConfig settings) {
        new HashMap<>(runners).forEach((name, runner) -> {
            if (runner.table() != tables.get(name)) {
                runner.close();
                runners.remove(name);
            }
        });
        Pace pace = Pace.slowing(settings.pollInterval(), settings.listInterval());
        List<LineRunner> added = tables.values().stream()
                .filter(table -> !runners.containsKey(table.name()))
                .map(table -> new LineRunner(table, context, pace))
                .toList();
        added.forEach(runner -> runners.put(runner.table().name(), runner));
        wake(added);
    }

    /** Gives a step to each table that has gained or lost its lease, has failed, or does not know its start. */
    public void wakeUnsettled() {
        wake(runners.values());
    }

    /** Whether the table's lines are not this process's. */
    public boolean belongToAnother(String table) {
        return ownership.leaseFor(table) == null;
    }

    public boolean hasJoined() {
        return memberId() != null;
    }

    /** Why it is not in the group, until it is again. */
    public @Nullable DeltafeedException failure() {
        return ownership.failure();
    }

    /** This process's id in the consumer group, or null while it is not in it. */
    public @Nullable String memberId() {
        return ownership.memberId();
    }

    /** False if only a restart helps. */
    public boolean isLive() {
        return ownership.isLive();
    }

    @Override
    public synchronized void close() {
        runners.values().forEach(LineRunner::close);
        listings.close();
        ownership.close();
    }

    private void wake(Collection<LineRunner> candidates) {
        List<LineRunner> unsettled =
                candidates.stream().filter(LineRunner::isUnsettled).toList();
        if (unsettled.size() <= CROWD) {
            unsettled.forEach(LineRunner::wake);
            return;
        }
        // Neighbours in the queue can share their transactions if they have one partition.
        unsettled.stream()
                .collect(Collectors.groupingBy(
                        runner -> ownership.partitionOf(runner.table().name())))
                .values()
                .forEach(neighbours -> neighbours.forEach(LineRunner::queue));
    }
}

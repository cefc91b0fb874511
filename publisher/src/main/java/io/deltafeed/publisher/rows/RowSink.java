package io.deltafeed.publisher.rows;

import io.deltafeed.core.TableName;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Parking;
import io.deltafeed.runtime.RateLimit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Publishes the rows of the tables of one checkpoint partition. It has no Kafka client or thread, so that a simulation
 * can drive it. One thread at a time.
 *
 * <p>Only {@link #onCheckpoint} and {@link #onTick} send events or move a cursor. Kafka Streams fences a stale owner
 * when it commits the offsets that it has consumed, and a transaction of {@link #look} may have none.
 */
final class RowSink implements AutoCloseable {
    /**
     * What the configuration and discovery say at one moment.
     *
     * @param published those with {@code rows}
     * @param findsDropped is given a table's name and its location
     */
    record Tables(
            Map<String, PublishedTable> published,
            BiFunction<TableName, String, CompletableFuture<Boolean>> findsDropped) {
        static final Tables NONE = new Tables(Map.of(), (table, location) -> CompletableFuture.completedFuture(false));
    }

    /**
     * What the sinks of one process share. It outlasts every run of the topology.
     *
     * @param tables a new object after each change
     * @param bytes the limit that they also share with the lines
     */
    record Context(
            Supplier<Tables> tables,
            Parking<String, RowReader> parked,
            RoutineReaders crowd,
            Slices slices,
            RateLimit bytes,
            StatusBoard board) {}

    private static final int FEEDS_MADE_PER_LOOK = 50;

    private final Context context;
    private final Predicate<String> isOwnTable;
    private final TopicAccess kafka;
    private final RowTransaction transaction;
    private final Map<String, RowFeed> feeds = new HashMap<>();

    /** Most feeds of a large lake are at rest, and looking at them all would keep the thread busy. */
    private final Set<RowFeed> restless = new LinkedHashSet<>();

    /** A start makes its feeds a few at a time, so that a table with news waits for no more than those. */
    private final Map<String, PublishedTable> withoutFeed = new LinkedHashMap<>();

    private final Farewells farewells;
    private Tables configured = Tables.NONE;

    RowSink(Context context, Predicate<String> isOwnTable, TopicAccess kafka, RowTransaction transaction) {
        this.context = context;
        this.isOwnTable = isOwnTable;
        this.kafka = kafka;
        this.transaction = transaction;
        this.farewells = new Farewells(kafka, transaction);
    }

    /** @param isNews whether it follows a recent commit, and so goes ahead of a large start */
    void onCheckpoint(String table, byte[] checkpoint, boolean isNews) {
        followConfiguration();
        makeFeed(table);
        // Every table's is kept, since rows may be added to one long after its last checkpoint has passed here.
        transaction.store(checkpointKey(table), checkpoint);
        process(table, isNews ? feed -> feed.followNews(checkpoint) : feed -> feed.follow(checkpoint));
    }

    void onTick(String table, byte[] tick) {
        followConfiguration();
        makeFeed(table);
        process(table, feed -> feed.tickArrived(tick));
        farewells.onTick(table);
    }

    /** Call it several times a second. */
    void look() {
        followConfiguration();
        withoutFeed.keySet().stream().limit(FEEDS_MADE_PER_LOOK).toList().forEach(this::makeFeed);
        restless.forEach(RowFeed::look);
        restless.removeIf(RowFeed::isAtRest);
        farewells.look();
    }

    @Override
    public void close() {
        feeds.values().forEach(RowFeed::park);
        feeds.clear();
        withoutFeed.clear();
        restless.clear();
    }

    private void process(String table, Consumer<RowFeed> news) {
        RowFeed feed = feeds.get(table);
        if (feed == null) {
            return;
        }
        restless.add(feed);
        try {
            news.accept(feed);
            feed.sendSlice();
        } catch (RuntimeException | Error e) {
            Optional.ofNullable(Bugs.in(e)).ifPresent(feed::crashed);
            throw e;
        }
    }

    @SuppressWarnings("ReferenceEquality") // What has not changed is the same object.
    private void followConfiguration() {
        Tables now = context.tables().get();
        if (now == configured) {
            return;
        }
        configured = now;
        farewells.follow(now);
        Map<String, PublishedTable> wanted = now.published();
        new HashMap<>(feeds).forEach((name, feed) -> {
            if (feed.table() != wanted.get(name)) {
                feed.close();
                feeds.remove(name);
                restless.remove(feed);
            }
        });
        withoutFeed.clear();
        wanted.forEach((name, table) -> {
            if (isOwnTable.test(name) && !feeds.containsKey(name)) {
                withoutFeed.put(name, table);
            }
        });
    }

    private void makeFeed(String name) {
        PublishedTable table = withoutFeed.remove(name);
        if (table != null) {
            RowFeed feed = new RowFeed(table, context, kafka, transaction);
            // The first to open reads the partition's checkpoints for all, which a table with news should not wait for.
            Optional.ofNullable(transaction.stored(checkpointKey(name)))
                    .ifPresent(feeds.isEmpty() ? feed::followNews : feed::follow);
            feeds.put(name, feed);
            restless.add(feed);
        }
    }

    /** No table's name holds a slash. */
    private static String checkpointKey(String table) {
        return table + "/checkpoint";
    }
}

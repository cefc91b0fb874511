package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Cursor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes {@code GONE} for the tables of one checkpoint partition that discovery has found dropped. It goes by the stored
 * tallies, so a table that was dropped while no publisher ran gets its record too.
 */
final class Farewells {
    private static final Logger LOG = LoggerFactory.getLogger(Farewells.class);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    private final TopicAccess kafka;
    private final RowTransaction transaction;
    private final Map<String, Tally> dropped = new HashMap<>();
    private long dueNanos;

    Farewells(TopicAccess kafka, RowTransaction transaction) {
        this.kafka = kafka;
        this.transaction = transaction;
    }

    void follow(RowSink.Tables tables) {
        dropped.clear();
        dueNanos = System.nanoTime();
        transaction.storedUnder(Tally.KEY_PREFIX).stream()
                .map(Tally::fromJson)
                .filter(tally -> !tally.isGone()
                        && !tables.published().containsKey(tally.table().toString()))
                .filter(tally -> tables.isDropped().test(tally.table(), tally.location()))
                .forEach(tally -> dropped.put(tally.table().toString(), tally));
    }

    /** Sends a tick for each dropped table, since only the transaction of a record is fenced. */
    void look() {
        if (!dropped.isEmpty() && System.nanoTime() - dueNanos >= 0) {
            dueNanos = System.nanoTime() + RETRY_AFTER.toNanos();
            dropped.keySet().forEach(table -> transaction.tickAndCommit(table, new byte[0]));
        }
    }

    void onTick(String table) {
        Tally tally = dropped.get(table);
        if (tally == null) {
            return;
        }
        try {
            TopicInfo topic = Destinations.checkKeyedByTable(tally.topic(), TopicSettings.PROGRESS, 0, kafka);
            long version =
                    Cursor.fromJson(requireNonNull(transaction.stored(table))).completeVersion();
            ProgressRecords.send(ProgressRecords.gone(tally.table(), version), topic, transaction);
            tally.gone().storeIn(transaction);
            dropped.remove(table);
        } catch (DeltafeedException e) {
            LOG.warn("{} has been dropped, and its GONE record is waiting ({}): {}", table, e.code(), e.getMessage());
        }
    }
}

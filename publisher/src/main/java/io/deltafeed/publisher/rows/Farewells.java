package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Cursor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes {@code GONE} for the tables of one checkpoint partition that discovery has found dropped. It goes by the stored
 * tallies, so a table that was dropped while no publisher ran gets its record too.
 */
final class Farewells {
    private static final Logger LOG = LoggerFactory.getLogger(Farewells.class);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(10);

    /** A table that has had progress records, and is not among the published ones. */
    private record Absent(Tally tally, CompletableFuture<Boolean> isDropped, long dueNanos) {}

    private final TopicAccess kafka;
    private final RowTransaction transaction;
    private final Map<String, Absent> absent = new HashMap<>();

    Farewells(TopicAccess kafka, RowTransaction transaction) {
        this.kafka = kafka;
        this.transaction = transaction;
    }

    void follow(RowSink.Tables tables) {
        absent.clear();
        transaction.storedUnder(Tally.KEY_PREFIX).stream()
                .map(Tally::fromJson)
                .filter(tally -> !tally.isGone()
                        && !tables.published().containsKey(tally.table().toString()))
                .forEach(tally -> absent.put(
                        tally.table().toString(),
                        new Absent(
                                tally,
                                tables.findsDropped().apply(tally.table(), tally.location()),
                                System.nanoTime())));
    }

    /** Sends a tick for each dropped table, since only the transaction of a record is fenced. */
    void look() {
        absent.replaceAll((table, found) -> {
            if (!found.isDropped().getNow(false) || System.nanoTime() - found.dueNanos() < 0) {
                return found;
            }
            transaction.tick(table, new byte[0]);
            return new Absent(found.tally(), found.isDropped(), System.nanoTime() + RETRY_AFTER.toNanos());
        });
    }

    void onTick(String table) {
        Absent found = absent.get(table);
        if (found == null || !found.isDropped().getNow(false)) {
            return;
        }
        Tally tally = found.tally();
        try {
            TopicInfo topic = Destinations.checkKeyedByTable(tally.topic(), TopicSettings.PROGRESS, 0, kafka);
            long version =
                    Cursor.fromJson(requireNonNull(transaction.stored(table))).completeVersion();
            ProgressRecords.send(ProgressRecords.gone(tally.table(), version), topic, transaction);
            tally.gone().storeIn(transaction);
            absent.remove(table);
        } catch (DeltafeedException e) {
            LOG.warn("{} has been dropped, and its GONE record is waiting ({}): {}", table, e.code(), e.getMessage());
        }
    }
}

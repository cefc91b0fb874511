package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;

/** Reads one simulated table's topics after each transaction, and holds them to what a consumer is promised. */
final class SimulatedConsumer {
    private static final Pattern VERSION = Pattern.compile("\"version\":(\\d+)");
    private static final long WINDOW_NANOS = Duration.ofSeconds(3).toNanos();

    private final SimulatedRows table;
    private final SimulatedStreams kafka;

    /** Of each record that the rows topic must get. */
    private final List<Long> versions = new ArrayList<>();

    private final NavigableMap<Long, Boolean> isPausedFrom = new TreeMap<>(Map.of(-1L, false));
    private final Deque<Long> recentNanos = new ArrayDeque<>();
    private int recordsRead;
    private int progressRead;
    private long nextEnd;

    SimulatedConsumer(SimulatedRows table, SimulatedStreams kafka) {
        this.table = table;
        this.kafka = kafka;
        this.nextEnd = table.checkpoints().get(0).completeVersion();
        for (String event : table.events()) {
            Matcher version = VERSION.matcher(event);
            versions.add(version.find() ? Long.valueOf(version.group(1)) : versions.get(versions.size() - 1));
        }
    }

    void setPaused(boolean isPaused, long nanos) {
        isPausedFrom.put(nanos, isPaused);
    }

    void read() {
        List<ConsumerRecord<byte[], byte[]>> records = kafka.newRecords(table);
        List<JsonNode> rejects = kafka.about(table, SimulatedRows.REJECTS);
        int before = recordsRead;
        for (; recordsRead < records.size(); recordsRead++) {
            check(records.get(recordsRead), recordsRead);
        }
        assertThat(rejects.size())
                .as("rejects")
                .isLessThanOrEqualTo(table.rejectedVersions().size());
        assertThat(rejects.stream()
                        .map(pointer -> pointer.get("version").asLong())
                        .toList())
                .isEqualTo(table.rejectedVersions().subList(0, rejects.size()));
        if (table.rows().progressTopic().isPresent()) {
            readProgress(rejects.size());
            if (recordsRead > before && isWhole(versions.get(recordsRead - 1), rejects.size())) {
                assertThat(nextEnd).as("an END comes with its last event").isGreaterThan(versions.get(recordsRead - 1));
            }
        }
    }

    void requireAll() {
        assertThat(recordsRead).as("all events of %s in the end", table.name()).isEqualTo(versions.size());
        assertThat(kafka.about(table, SimulatedRows.REJECTS)).hasSameSizeAs(table.rejectedVersions());
        assertThat(Cursor.fromJson(kafka.store.get(table.name())).coverage())
                .isEqualTo(table.rejectedVersions().isEmpty() ? Coverage.WHOLE : Coverage.ROWS_REJECTED);
        if (table.rows().progressTopic().isPresent()) {
            assertThat(nextEnd).isEqualTo(SimulatedRows.LAST_VERSION + 1);
        }
    }

    private void check(ConsumerRecord<byte[], byte[]> record, int index) {
        assertThat(SimulatedRows.text(record.key(), record.value()))
                .as("the committed events are a prefix of the table's")
                .isEqualTo(index < versions.size() ? table.events().get(index) : "nothing");
        assertThat(record.headers().lastHeader("deltafeed.version").value())
                .asString(UTF_8)
                .isEqualTo(versions.get(index).toString());
        long sentNanos = record.timestamp();
        assertThat(isPausedFrom.lowerEntry(sentNanos).getValue()
                        && isPausedFrom.floorEntry(sentNanos).getValue())
                .as("sent while paused")
                .isFalse();
        if (record.value() != null && table.rows().maxRowsPerSecond().isPresent()) {
            recentNanos.add(sentNanos);
            recentNanos.removeIf(earlier -> sentNanos - earlier > WINDOW_NANOS);
            assertThat((double) recentNanos.size())
                    .as("rows in three seconds")
                    .isLessThanOrEqualTo(
                            1.25 * 3 * table.rows().maxRowsPerSecond().orElseThrow());
        }
    }

    private void readProgress(int rejects) {
        List<JsonNode> progress = kafka.about(table, SimulatedRows.PROGRESS);
        assertThat(progress.isEmpty() && recordsRead > 0)
                .as("events before their SCHEMA")
                .isFalse();
        for (; progressRead < progress.size(); progressRead++) {
            JsonNode record = progress.get(progressRead);
            String status = record.get("status").asString();
            assertThat(status.equals("SCHEMA")).as("the one SCHEMA comes first").isEqualTo(progressRead == 0);
            if (status.equals("END")) {
                long version = nextEnd++;
                assertThat(record.get("version").asLong())
                        .as("each END comes once")
                        .isEqualTo(version);
                assertThat(isWhole(version, rejects))
                        .as("END of a whole version")
                        .isTrue();
                assertThat(record.at("/partitions/0").asLong(0))
                        .isEqualTo(record.get("event_count").asLong())
                        .isEqualTo(count(version, false));
                assertThat(record.at("/tombstones/0").asLong(0)).isEqualTo(count(version, true));
            } else if (status.equals("HEARTBEAT")) {
                assertThat(record.get("version").asLong())
                        .isEqualTo(nextEnd - 1)
                        .isEqualTo(SimulatedRows.LAST_VERSION);
            }
        }
    }

    private boolean isWhole(long version, int rejects) {
        List<Long> rejected = table.rejectedVersions();
        return (recordsRead == versions.size() || versions.get(recordsRead) > version)
                && (rejects == rejected.size() || rejected.get(rejects) > version);
    }

    private long count(long version, boolean ofTombstones) {
        return IntStream.range(0, versions.size())
                .filter(i -> versions.get(i) == version && table.events().get(i).endsWith("tombstone") == ofTombstones)
                .count();
    }
}

package io.deltafeed.publisher;

import static io.deltafeed.publisher.Rig.header;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Every way to start and to publish, on a real broker. */
@Execution(ExecutionMode.CONCURRENT)
class PublishingTest {
    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
    }

    private void unpack(String table, Object... settings) {
        Corpus.unpack(table, folder);
        rig.publish(table, settings);
    }

    @Test
    void everyCorpusTablesTopicEqualsItsChangesAlsoAfterASecondRun() {
        Map<String, Long> lateStarts = Map.of("cdf-toggled", 8L, "cleaned-log", 4L, "v2-checkpoint", 3L);
        rig.publisher.put("checkpointPartitions", 3);
        Corpus.names().forEach(table -> unpack(table, "feed", table.equals("no-cdf") ? "files" : "changes"));

        assertThat(rig.once()).isEmpty();
        assertThat(rig.once()).isEmpty();

        for (String table : Corpus.names()) {
            assertThat(rig.lines(table)).as(table).isEqualTo(rig.changes(table, lateStarts.getOrDefault(table, 0L)));
        }
    }

    @Test
    void recordsCarryTheirPlaceAndTheTimeOfPublishing() {
        TestLog log = rig.create("t");
        log.commit(TestLog.action("commitInfo", Map.of()));
        log.commit(TestLog.add("a"), TestLog.metadata("another id", TestLog.FEED_ON), TestLog.protocol());
        long before = System.currentTimeMillis();

        rig.once();

        assertThat(rig.records("t"))
                .allSatisfy(record -> assertThat(record.timestamp()).isGreaterThanOrEqualTo(before))
                .map(record -> String.join(
                        " ",
                        header(record, "version"),
                        header(record, "index"),
                        header(record, "last"),
                        header(record, "table-id"),
                        kind(record)))
                .containsExactly(
                        "0 0 null id-of-t protocol",
                        "0 1 true id-of-t metaData",
                        "1 0 null id-of-t file",
                        "1 1 true id-of-t file",
                        "3 0 null another id protocol",
                        "3 1 null another id metaData",
                        "3 2 true another id file");
    }

    @Test
    void startsAtAVersionOrATimeInEitherFormat() {
        unpack("orders", "from", 3, "format", "parquet");
        unpack("rs-orders", "from", "2024-01-01T00:04:30Z", "feed", "files");
        unpack("key-change");
        rig.publish("key-change").put("startVersion", 2);

        assertThat(rig.once()).isEmpty();

        assertThat(rig.lines("orders")).isEqualTo(rig.changes("orders", 3));
        assertThat(rig.lines("rs-orders")).isEqualTo(rig.changes("rs-orders", 5));
        assertThat(rig.lines("key-change")).isEqualTo(rig.changes("key-change", 2));
    }

    @Test
    void latestIsPinnedAtOnceAndFromIsNotReadAgain() {
        TestLog log = rig.create("t", "from", "latest");
        rig.once();
        assertThat(rig.lines("t")).isEmpty();

        long next = log.append(1);
        log.append(1);
        rig.publish("t", "from", "earliest");
        rig.once();

        assertThat(rig.lines("t")).isEqualTo(rig.changes("t", next));
    }

    @Test
    void aSnapshotIsFollowedByTheChangesAfterIt() {
        TestLog log = rig.create("t", "from", "snapshot");
        log.commit(TestLog.remove("part-1-0.parquet"), TestLog.add("b.parquet"));
        rig.once();
        long next = log.append(1);
        rig.once();

        List<ConsumerRecord<String, String>> records = rig.records("t");
        assertThat(records)
                .map(record -> header(record, "version") + " " + header(record, "snapshot") + " "
                        + header(record, "last") + " " + kind(record))
                .containsExactly(
                        "2 true null protocol",
                        "2 true null metaData",
                        "2 true null file",
                        "2 true true file",
                        "3 null true file");
        assertThat(records.get(2).value()).contains("/b.parquet");
        assertThat(records.get(3).value()).contains("/part-1-1.parquet");
        assertThat(records.get(4).value()).isEqualTo(rig.changes("t", next).get(2));
    }

    @Test
    void signedUrlsExpireAndLocationsDoNot() {
        rig.create("signed", "urls", "signed");
        rig.create("plain");

        rig.once();

        assertThat(rig.lines("signed").get(2))
                .contains("http://127.0.0.1:8080/delta-sharing/files/", "expirationTimestamp");
        assertThat(rig.lines("plain").get(2))
                .contains(folder.resolve("plain/part-1-0.parquet").toString())
                .doesNotContain("expirationTimestamp");
    }

    @Test
    void tablesShareATopicAndEachKeepsItsPartitionWhenItGrows() throws Exception {
        String topic = rig.name + ".all";
        List<String> tables = List.of("a", "b", "c", "d", "e");
        List<TestLog> logs = tables.stream()
                .map(table -> rig.create(table, "topic", topic, "partitions", 2))
                .toList();
        rig.once();
        try (Admin admin = rig.admin()) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(7)))
                    .all()
                    .get();
        }
        logs.forEach(log -> log.append(1));

        assertThat(rig.once()).isEmpty();

        tables.forEach(table -> assertThat(rig.lines(table)).isEqualTo(rig.changes(table, 0)));
        assertThat(rig.read(topic).stream().map(ConsumerRecord::partition).collect(Collectors.toSet()))
                .containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void aVersionTooLargeForOneTransactionIsSplitAndOthersAreNot() {
        TestLog log = rig.create("t");
        log.append(40_000);
        log.append(1);

        assertThat(rig.once()).isEmpty();

        assertThat(rig.lines("t").equals(rig.changes("t", 0))).isTrue();
        assertThat(rig.read(rig.name + ".checkpoints"))
                .map(record -> Json.MAPPER.readTree(record.value()))
                .map(checkpoint -> checkpoint.get("version") + (checkpoint.has("position") ? " inside" : ""))
                .containsSubsequence("1", "2 inside", "2 inside", "3")
                .doesNotContain("1 inside", "3 inside");
    }

    @Test
    void tablesComeAndGoWithoutARestart() {
        TestLog leaving = rig.create("leaving");
        Publisher running = rig.start();
        rig.awaitState(running, "leaving", State.CURRENT);
        List<String> published = rig.changes("leaving", 0);

        rig.remove("leaving");
        TestLog coming = rig.create("coming");
        running.reload(rig.config());
        leaving.append(1);
        coming.append(1);

        rig.awaitLines("coming", rig.changes("coming", 0));
        assertThat(running.statuses()).map(FeedStatus::table).containsExactly("s.d.coming");
        assertThat(rig.read(rig.topic("leaving"))).hasSameSizeAs(published);

        rig.publish("leaving");
        running.reload(rig.config());
        rig.awaitLines("leaving", rig.changes("leaving", 0));
    }

    private static String kind(ConsumerRecord<String, String> record) {
        return Json.MAPPER.readTree(record.value()).propertyNames().iterator().next();
    }
}

package io.deltafeed.publisher.verify;

import static io.deltafeed.publisher.verify.DayTable.rows;
import static io.deltafeed.publisher.verify.VerifyRig.counts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A topic that is right passes, whatever has happened to it. */
class RightTopicsTest {
    private static final List<String> FORMATS = List.of("json", "connect-json", "avro");

    @TempDir
    Path folder;

    @AutoClose
    VerifyRig kafka;

    @BeforeEach
    void open() throws IOException {
        kafka = new VerifyRig(folder);
    }

    @Test
    @Tag("slow")
    void everyTableOfTheCorpusInEachFormat() {
        Map<String, Map<String, Object>> rowsOf = new HashMap<>();
        List<String> expectedWrong = new ArrayList<>();
        for (String table : Corpus.names()) {
            Corpus.unpack(table, folder);
            List<String> keys = Corpus.answers(table)
                    .get("keys")
                    .valueStream()
                    .map(JsonNode::asString)
                    .toList();
            for (String format : FORMATS) {
                for (boolean isFlat : List.of(false, true)) {
                    // Across the corpus, each format meets each envelope with keys and without.
                    boolean hasKeys = isFlat == ((Corpus.names().indexOf(table) + FORMATS.indexOf(format)) % 2 == 0);
                    String name = table + "-" + format + (isFlat ? "-flat" : "");
                    Map<String, Object> rows = new HashMap<>(Map.of(
                            "keys",
                            hasKeys ? keys : List.of(),
                            "format",
                            format,
                            "envelope",
                            isFlat ? "flat" : "debezium",
                            "nan",
                            "null"));
                    kafka.rig
                            .publish(
                                    name,
                                    "lines",
                                    !isFlat,
                                    "feed",
                                    isFlat || table.equals("no-cdf") ? "auto" : "changes",
                                    "format",
                                    "delta",
                                    "rows",
                                    rows)
                            .put("location", table);
                    rowsOf.put(name, rows);
                    if (table.equals("rs-faults")
                            || (!hasKeys
                                    && List.of("column-mapping", "replace-table")
                                            .contains(table))) {
                        expectedWrong.add(name);
                    }
                }
            }
        }
        kafka.registerSchemas("schema-evolution-avro");
        kafka.registerSchemas("schema-evolution-avro-flat");
        kafka.publishAll();

        // Without keys nothing heals a renamed or replaced column. In rs-faults, the writer's changes contradict its
        // table.
        List<String> wrong = notEqualAmong(rowsOf.keySet());
        assertThat(wrong).containsExactlyInAnyOrderElementsOf(expectedWrong);

        for (String name : wrong) {
            rowsOf.get(name).put("topic", kafka.topic(name + "-anew"));
            kafka.move(name, "snapshot", Part.ROWS);
        }
        kafka.publishAll();
        assertThat(notEqualAmong(wrong)).isEmpty();
    }

    @Test
    void rowsThatWereSentBeforeAColumnWasAddedMovedOrWidened() {
        TestLog log = new TestLog(folder.resolve("t"));
        log.commit(
                TestLog.protocolWith("typeWidening", "timestampNtz"),
                metadata(
                        "id",
                        "long",
                        "f",
                        "float",
                        "i",
                        "integer",
                        "n",
                        "integer",
                        "m",
                        "decimal(5,1)",
                        "d",
                        "date",
                        "s",
                        struct("f", "float", "m", "decimal(5,1)", "d", "date")));
        String fields = "optional float f; optional int32 m (DECIMAL(5,1)); optional int32 d (DATE);";
        Consumer<Group> values =
                group -> group.append("f", 1.1f).append("m", 15).append("d", 19_000);
        for (long id : List.of(1L, 2L)) {
            long size = TestParquet.write(
                    log.root().resolve("part" + id),
                    "optional int64 id; optional int32 i; optional int32 n; " + fields + " optional group s {" + fields
                            + "}",
                    settings -> {},
                    List.of(values.andThen(row -> values.accept(row.append("id", id)
                            .append("i", 1 << 30)
                            .append("n", 7)
                            .addGroup("s")))));
            log.commit(DayTable.action("add", "part" + id, size));
        }
        log.commit(metadata(
                "added",
                "string",
                "f",
                "double",
                "id",
                "long",
                "i",
                "double",
                "n",
                "decimal(12,2)",
                "m",
                "decimal(7,3)",
                "d",
                "timestamp_ntz",
                "s",
                struct("f", "double", "added", "long", "m", "decimal(7,3)", "d", "timestamp_ntz")));
        log.commit(DayTable.action(
                "remove", "part2", log.root().resolve("part2").toFile().length()));

        List<List<Object>> forms = List.of(
                List.of("format", "json"),
                List.of("format", "json", "keys", List.of()),
                List.of("format", "connect-json"),
                List.of("format", "connect-json", "timestamps", "millis", "nested", "json", "keys", List.of()),
                List.of("format", "avro", "envelope", "flat"),
                List.of("format", "avro", "timestamps", "text", "nested", "json"));
        for (int i = 0; i < forms.size(); i++) {
            kafka.configure("t" + i, forms.get(i).toArray()).put("location", "t");
        }
        kafka.registerSchemas("t4");
        kafka.registerSchemas("t5");
        kafka.publishAll();

        for (int i = 0; i < forms.size(); i++) {
            assertThat(kafka.rig.read(kafka.topic("t" + i)).stream().filter(record -> record.value() != null))
                    .as("no snapshot has healed it")
                    .hasSizeLessThan(4);
            kafka.expectEqual("t" + i);
        }
    }

    @Test
    @Tag("slow")
    void duringWritesAndCompactionAndAfterBoth() throws Exception {
        RandomTable table = new RandomTable(folder.resolve("t"), 29);
        table.append(300);
        kafka.createTopic(kafka.topic("keyed"), 3, VerifyRig.COMPACTED_AT_ONCE);
        kafka.rig
                .publish("keyed", "rows", Map.of("keys", List.of("id"), "envelope", "flat"))
                .put("location", "t");
        kafka.configure("bare", "keys", List.of(), "format", "avro").put("location", "t");
        Publisher running = kafka.rig.start();
        VerifyOptions patient =
                new VerifyOptions(Set.of(Part.values()), Duration.ofMinutes(1), 5, (done, inAll, unit) -> {});

        Map<Long, Long> sizes = new ConcurrentHashMap<>(Map.of(0L, 0L, 1L, 300L));
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        Future<?> writing = writer.scheduleWithFixedDelay(
                () -> sizes.put(table.change(100), (long) table.rows().size()), 0, 50, TimeUnit.MILLISECONDS);
        Set<Long> versions = new HashSet<>();
        try {
            while (versions.size() < 8) {
                Verification found = kafka.verify(versions.size() % 2 == 0 ? "keyed" : "bare", patient);
                assertThat(found.verdict()).as("%s", found).isEqualTo(Verdict.EQUAL);
                assertThat(found.rows()).isEqualTo(sizes.getOrDefault(found.version(), 0L));
                versions.add(found.version());
                assertThat(writing).isNotDone();
            }
        } finally {
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }

        Rig.await()
                .until(() -> running.statuses().stream()
                        .allMatch(status -> Objects.equals(status.version(), table.latestVersion())));
        kafka.awaitCompaction(kafka.topic("keyed"), table.rows().size());
        assertThat(kafka.verify("keyed"))
                .extracting(Verification::verdict, Verification::version, Verification::rows)
                .containsExactly(Verdict.EQUAL, table.latestVersion(), (long)
                        table.rows().size());
    }

    @Test
    void aTableThatHasStoppedInsideAVersionAlsoOnceItsOlderRecordsAreCompacted() {
        Map<String, String> small = new HashMap<>(VerifyRig.COMPACTED_AT_ONCE);
        small.put("max.message.bytes", "300000");
        kafka.createTopic(kafka.topic("t"), 1, small);
        kafka.createTopic(kafka.topic("bare"), 1, Map.of("max.message.bytes", "300000"));
        Map<Long, String> updated = rows(3, 11, "friday");
        updated.put(7L, DayTable.noise(400_000));
        kafka.create("t").write("b", updated, "a");
        kafka.configure("bare", "keys", List.of()).put("location", "t");
        assertThat(kafka.rig.once())
                .extracting(status -> status.problem().code())
                .containsExactly("RECORD_TOO_LARGE", "RECORD_TOO_LARGE");

        // The ids 1 and 2 are gone without a trace, 3 to 6 are at version 2, and 7 to 10 are at version 1.
        kafka.awaitCompaction(kafka.topic("t"), 8);
        for (String name : List.of("t", "bare")) {
            assertThat(kafka.verify(name))
                    .extracting(Verification::verdict, Verification::version, Verification::rows)
                    .containsExactly(Verdict.EQUAL, 1L, 10L);
        }

        // An earlier release wrote the same records without a header for their version.
        kafka.rig.read(kafka.topic("t")).forEach(record -> kafka.send(kafka.topic("t"), record.key(), record.value()));
        kafka.send(kafka.topic("t"), "{\"id\":1}", null);
        kafka.expectEqual("t");

        for (ConsumerRecord<byte[], byte[]> record : kafka.records(kafka.topic("t"))) {
            if (new String(record.key(), UTF_8).matches(".*:[38]}")) {
                kafka.send(
                        record,
                        new String(record.value(), UTF_8)
                                .replace("day\"}", "dax\"}")
                                .getBytes(UTF_8));
            }
        }
        kafka.send(kafka.topic("t"), "{\"id\":4}", null);
        kafka.expect("t", Verdict.DIFFERENT, counts(1, 2, 0));
    }

    @Test
    @Tag("slow")
    void aLimitedTableAllThroughALongVersionAndWhileItIsPaused() {
        kafka.createTopic(kafka.topic("t"), 2, VerifyRig.COMPACTED_AT_ONCE);
        DayTable table = kafka.create("t");
        table.write("b", rows(11, 2000, "monday"));
        kafka.publishAll();
        table.write("c", rows(200, 30_000, "friday"), "a", "b");
        kafka.configure("t", "maxRowsPerSecond", 100);
        Publisher limited = kafka.rig.start();
        Rig.await()
                .pollInSameThread()
                .until(() -> kafka.rig.read(kafka.topic("t")).stream()
                        .anyMatch(record -> String.valueOf(record.value()).contains("friday")));
        for (int reading = 0; reading < 3; reading++) {
            kafka.expectEqual("t");
        }
        kafka.rig.stop(limited);

        kafka.rig.publish("t", "lines", false, "paused", true, "rows", Map.of("keys", List.of("id")));
        kafka.rig.start();
        assertThat(kafka.verify("t"))
                .extracting(Verification::verdict, Verification::version, Verification::rows)
                .containsExactly(Verdict.EQUAL, 2L, 2000L);
    }

    @Test
    void aTombstoneThatExpiresDuringTheReadingGivesNoExtraKey() {
        DayTable table = kafka.create("t");
        table.write("b", rows(11, 11, "monday"));
        kafka.publishAll();
        AtomicBoolean isFirst = new AtomicBoolean(true);

        Verification found =
                kafka.verify("t", new VerifyOptions(Set.of(Part.ROWS), Duration.ZERO, 0, (done, inAll, unit) -> {
                    if (done == inAll && isFirst.getAndSet(false)) {
                        table.remove("b");
                        kafka.publishAll();
                        VerifyRig.COMPACTED_AT_ONCE.forEach(
                                (setting, value) -> kafka.alter(kafka.topic("t"), setting, value));
                        kafka.awaitCompaction(kafka.topic("t"), 10);
                    }
                }));

        assertThat(found)
                .extracting(Verification::verdict, Verification::version, Verification::rows)
                .containsExactly(Verdict.EQUAL, 3L, 10L);
    }

    @Test
    void recordsBehindAnOpenTransactionAreWaitedForAndItsAbortedTombstoneDoesNotCount() {
        DayTable table = kafka.create("t");
        kafka.publishAll();
        try (Producer<byte[], byte[]> another = kafka.openTransaction(kafka.topic("t"))) {
            table.write("b", rows(11, 15, "monday"));
            kafka.publishAll();
            AtomicBoolean isOpen = new AtomicBoolean(true);

            // Only the stretch that waits for the transaction ends behind the second version's records.
            Verification found =
                    kafka.verify("t", new VerifyOptions(Set.of(Part.ROWS), Duration.ZERO, 0, (done, inAll, unit) -> {
                        if (inAll > 15 && isOpen.getAndSet(false)) {
                            another.abortTransaction();
                        }
                    }));

            assertThat(isOpen).isFalse();
            assertThat(found)
                    .extracting(Verification::verdict, Verification::version, Verification::rows)
                    .containsExactly(Verdict.EQUAL, 2L, 15L);
        }
    }

    @Test
    void tablesThatShareATopicAreToldApartAndEachIsUnderItsPolicy() {
        for (String name : List.of("left", "right")) {
            kafka.create(name, "topic", kafka.topic("keyed"), "tableInKey", true)
                    .write("b", rows(5, 20, name), "a");
            kafka.configure("bare-" + name, "topic", kafka.topic("bare"), "keys", List.of())
                    .putAll(Map.of(
                            "location",
                            name,
                            "policy",
                            Map.of("where", "id > 10", "mask", Map.of("day", "hash"), "hashKey", "a key")));
        }
        kafka.publishAll();
        kafka.send(kafka.topic("keyed"), "somebody else's", "record");
        kafka.send(kafka.topic("keyed"), "{\"id\":5,\"_table\":\"s.d.right\"}", null);

        kafka.expectEqual("left");
        kafka.expect("right", Verdict.DIFFERENT, counts(1, 0, 0));
        assertThat(kafka.verify("bare-left"))
                .extracting(Verification::verdict, Verification::rows)
                .containsExactly(Verdict.EQUAL, 10L);
    }

    private List<String> notEqualAmong(Collection<String> names) {
        try (PublisherAdmin admin = new PublisherAdmin(kafka.rig.config())) {
            return names.parallelStream()
                    .filter(name -> {
                        Verification found = admin.verify(name, VerifyRig.AT_ONCE);
                        assertThat(found.rows()).as("%s", found).isNotNull();
                        return found.verdict() != Verdict.EQUAL;
                    })
                    .toList();
        }
    }

    private static Map<String, Object> struct(Object... namesAndTypes) {
        return Map.of(
                "type",
                "struct",
                "fields",
                IntStream.range(0, namesAndTypes.length / 2)
                        .mapToObj(i -> Map.of(
                                "name",
                                namesAndTypes[2 * i],
                                "type",
                                namesAndTypes[2 * i + 1],
                                "nullable",
                                true,
                                "metadata",
                                Map.of()))
                        .toList());
    }

    private static String metadata(Object... namesAndTypes) {
        return TestLog.action(
                "metaData",
                Map.of(
                        "id",
                        "widened",
                        "format",
                        Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                        Json.MAPPER.writeValueAsString(struct(namesAndTypes)),
                        "partitionColumns",
                        List.of(),
                        "configuration",
                        TestLog.FEED_ON));
    }
}

package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that the topic or the format cannot take. The topics allow {@link #LIMIT} bytes. */
class RejectsTest {
    private static final int LIMIT = 6000;
    private static final String SITE = "secret-site";

    /** @param noteBytes of noise, which does not compress */
    private record Row(long id, Double level, int noteBytes) {
        String note() {
            return new Random(id)
                    .ints(noteBytes, '0', 'z')
                    .filter(Character::isLetterOrDigit)
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
        }
    }

    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    private TestLog log;
    private Map<String, Object> file;

    @BeforeEach
    void createTable() {
        rows = new RowsRig(folder);
        log = new TestLog(folder.resolve("t"));
        String fields = Stream.of("id long", "level double", "note string", "site string")
                .map(field -> "{'name':'%s','type':'%s','nullable':true,'metadata':{}}"
                        .formatted((Object[]) field.split(" ", -1)))
                .collect(Collectors.joining(","));
        log.commit(
                TestLog.protocol(),
                TestLog.action(
                        "metaData",
                        Map.of(
                                "id", "t",
                                "format", Map.of("provider", "parquet", "options", Map.of()),
                                "schemaString", ("{'type':'struct','fields':[" + fields + "]}").replace('\'', '"'),
                                "partitionColumns", List.of("site"),
                                "configuration", Map.of())));
    }

    @Test
    void aLargeRowStopsTheTableUntilThereIsARejectsTopicAndItsRepairArrives() throws Exception {
        overwrite(small(1), large(2), small(3));
        createTopic("compact");
        rows.rig.publish("t", "feed", "files", "rows", Map.of("keys", RowsRig.ID));
        Publisher running = rows.rig.start();
        assertThat(rows.awaitStop(running, "t", "rows.rejectsTopic").code()).isEqualTo("RECORD_TOO_LARGE");

        configure("keys", RowsRig.ID);
        running.reload(rows.rig.config());
        rows.awaitVersion(running, "t", 1);

        assertThat(rows.operations("t")).isEqualTo("c-c");
        assertThat(pointers()).containsExactly("1 c 1.parquet 1 {\"id\":2} RECORD_TOO_LARGE");
        assertThat(Rig.header(rejects().get(0), "key"))
                .isEqualTo(rows.records("t").get(1).key());
        await().untilAsserted(() -> assertThat(rows.storedRows().get("t").gap())
                .extracting(Gap::code)
                .isEqualTo("ROWS_REJECTED"));

        overwrite(small(2), small(3), large(1));
        rows.awaitVersion(running, "t", 2);

        assertThat(ids()).containsExactlyInAnyOrder(2L, 3L);
        assertThat(pointers())
                .endsWith("2 u 2.parquet 2 {\"id\":1} RECORD_TOO_LARGE", "2 d 1.parquet 1 {\"id\":2} RECORD_TOO_LARGE");
        assertThat(RowsRig.status(running, "t").orElseThrow().whole()).isFalse();

        overwrite(small(1), small(2));
        rows.awaitVersion(running, "t", 3);
        rows.move("t", "snapshot");

        await().untilAsserted(() ->
                assertThat(RowsRig.status(running, "t").map(FeedStatus::whole)).contains(true));
        await().untilAsserted(() -> assertThat(ids()).containsExactlyInAnyOrder(1L, 2L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "flat"})
    void afterEachVersionTheCopyHasJustTheRowsThatCanBeSent(String envelope) throws Exception {
        Random random = new Random(envelope.hashCode());
        createTopic("compact");
        configure("keys", RowsRig.ID, "format", "connect-json", "envelope", envelope);
        Publisher running = rows.rig.start();

        for (int version = 1; version <= 8; version++) {
            List<Row> table = LongStream.range(0, 12)
                    .filter(id -> random.nextInt(6) > 0)
                    .mapToObj(id -> List.of(small(id), large(id), new Row(id, null, 10), new Row(id, Double.NaN, 10))
                            .get(random.nextInt(4)))
                    .toList();
            overwrite(table.toArray(Row[]::new));
            rows.awaitVersion(running, "t", version);

            Map<Boolean, List<Long>> bySendable = table.stream()
                    .collect(Collectors.partitioningBy(
                            row -> row.noteBytes() < LIMIT && !Objects.equals(row.level(), Double.NaN),
                            Collectors.mapping(Row::id, Collectors.toList())));
            assertThat(ids()).containsExactlyInAnyOrderElementsOf(bySendable.get(true));
            assertThat(rejects().stream()
                            .map(record ->
                                    RowsRig.json(record.value()).at("/key/id").asLong()))
                    .containsAll(bySendable.get(false));
        }
        assertThat(pointers())
                .anyMatch(pointer -> pointer.endsWith("FORMAT_CANNOT_CARRY"))
                .anyMatch(pointer -> pointer.endsWith("RECORD_TOO_LARGE"));
    }

    @Test
    void withoutKeysThereIsAPointerAndNoTombstone() throws Exception {
        overwrite(large(1), small(2));
        createTopic("delete");
        configure();

        assertThat(rows.rig.once()).isEmpty();

        assertThat(rows.operations("t")).isEqualTo("c");
        assertThat(pointers()).containsExactly("1 c 1.parquet 0 null RECORD_TOO_LARGE");
    }

    @Test
    void aRejectHoldsNothingThatThePolicyKeepsBack() throws Exception {
        overwrite(large(71_717_171), large(82_828_282));
        createTopic("compact");
        configure("keys", RowsRig.ID)
                .put(
                        "policy",
                        Map.of(
                                "exclude",
                                List.of("site"),
                                "mask",
                                Map.of("id", "hash"),
                                "hashKey",
                                "k".repeat(32),
                                "where",
                                "id < 80000000"));

        assertThat(rows.rig.once()).isEmpty();

        ConsumerRecord<String, String> tombstone = rows.records("t").get(0);
        assertThat(rejects()).singleElement().satisfies(reject -> {
            assertThat(reject.value() + Rig.header(reject, "key"))
                    .doesNotContain(SITE, "71717171", large(71_717_171).note().substring(0, 20));
            assertThat(RowsRig.json(reject.value()).get("key")).isEqualTo(RowsRig.json(tombstone.key()));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "flat"})
    void aKeyThatIsItselfTooLargeIsLeftOutOfItsPointers(String envelope) throws Exception {
        overwrite(new Row(1, 1.0, 2 << 20), small(2));
        overwrite(small(2));
        configure("keys", List.of("note"), "envelope", envelope);

        assertThat(rows.rig.once()).isEmpty();

        assertThat(rows.records("t")).hasSize(1);
        assertThat(pointers())
                .containsExactly("1 c 1.parquet 0 null RECORD_TOO_LARGE", "2 d 1.parquet 0 null RECORD_TOO_LARGE");
    }

    @Test
    void withoutARejectsTopicATombstoneThatIsTooLargeStopsTheTable() throws Exception {
        overwrite(large(1), small(2));
        overwrite(small(2));
        createTopic("compact");
        rows.rig.publish("t", "feed", "files", "from", 2, "rows", Map.of("keys", List.of("note"), "envelope", "flat"));

        assertThat(rows.awaitStop(rows.rig.start(), "t", "A row of version 2").code())
                .isEqualTo("RECORD_TOO_LARGE");
    }

    private static Row small(long id) {
        return new Row(id, 1.5, 10);
    }

    private static Row large(long id) {
        return new Row(id, 1.5, 3 * LIMIT);
    }

    private void overwrite(Row... table) throws IOException {
        String path = "site=" + SITE + "/" + (log.latestVersion() + 1) + ".parquet";
        Files.createDirectories(log.root().resolve(path).getParent());
        long size = TestParquet.write(
                log.root().resolve(path),
                "optional int64 id; optional double level; optional binary note (STRING);",
                settings -> {},
                Stream.of(table)
                        .<Consumer<Group>>map(row -> stored -> {
                            stored.append("id", row.id()).append("note", row.note());
                            Optional.ofNullable(row.level()).ifPresent(level -> stored.append("level", (double) level));
                        })
                        .toList());
        Stream<String> removal = Stream.ofNullable(file).map(old -> TestLog.action("remove", old));
        file = Map.of(
                "path",
                path,
                "partitionValues",
                Map.of("site", SITE),
                "size",
                size,
                "modificationTime",
                0,
                "dataChange",
                true);
        log.commit(Stream.concat(removal, Stream.of(TestLog.action("add", file))));
    }

    private Map<String, Object> configure(Object... settings) {
        Map<Object, Object> all = new HashMap<>(Map.of("rejectsTopic", rows.rig.name + ".rejects"));
        for (int i = 0; i < settings.length; i += 2) {
            all.put(settings[i], settings[i + 1]);
        }
        return rows.rig.publish("t", "feed", "files", "rows", all);
    }

    private void createTopic(String cleanupPolicy) throws Exception {
        NewTopic topic = new NewTopic(rows.rig.topic("t") + ".rows", 1, (short) 1)
                .configs(Map.of("max.message.bytes", String.valueOf(LIMIT), "cleanup.policy", cleanupPolicy));
        try (Admin admin = rows.rig.admin()) {
            admin.createTopics(List.of(topic)).all().get();
        }
    }

    private List<ConsumerRecord<String, String>> rejects() {
        return rows.rig.read(rows.rig.name + ".rejects");
    }

    private List<String> pointers() {
        return rejects().stream()
                .map(record -> RowsRig.json(record.value()))
                .map(pointer -> Stream.of("version", "op", "file", "row", "key", "code")
                        .map(pointer::get)
                        .map(field -> field.isString() ? field.asString() : field.toString())
                        .collect(Collectors.joining(" "))
                        .replace("site=" + SITE + "/", ""))
                .toList();
    }

    private List<Long> ids() {
        return rows.compacted("t").keySet().stream()
                .map(key -> RowsRig.json(key.substring("0 ".length()))
                        .findValue("id")
                        .asLong())
                .toList();
    }
}

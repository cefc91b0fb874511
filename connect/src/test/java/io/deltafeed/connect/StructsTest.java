package io.deltafeed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.KeyChanges;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the structs, as {@code JsonConverter} writes them, to the bytes of {@code connect-json}. */
class StructsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(textBlock = """
            all-types,     keys=id envelope=flat timestamps=millis
            all-types,     keys=id timestamps=text nested=json
            all-types,     keys= envelope=flat timestamps=text
            all-types,     'keys=id,d38,ts tableInKey=true policy.mask.d38=hash policy.mask.str=nullify policy.hashKey=k policy.exclude=bin'
            all-types,     'keys=id columns=id,mm,recs from=snapshot policy.where=id>1'
            variant,       keys=id nested=json
            replace-table, keys=id feed=files
            row-tracking,  keys=_row_id feed=auto
            """)
    void everyFormHasTheEventsOfConnectJson(String table, String properties) {
        compare(Corpus.unpack(table, folder), properties.split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"key-update-order", "dedupe-deletes-key", "merged-keys", "old-layout"})
    void keysChangeAsInConnectJson(String table) {
        JsonNode answers = KeyChanges.answers(table);

        compare(
                KeyChanges.unpack(table, folder),
                "keys="
                        + answers.get("keys")
                                .valueStream()
                                .map(JsonNode::asString)
                                .collect(joining(",")),
                "duplicateKeys=allow",
                "feed=files");
    }

    @Test
    void aNumberThatJsonConverterWouldMakeZeroStopsTheTable() {
        Path table = Corpus.unpack("all-types", folder);

        try (FakeWorker usual = FakeWorker.of(table);
                FakeWorker sending =
                        FakeWorker.of(table, "name=other", "value.converter=io.confluent.connect.avro.AvroConverter");
                JsonConverter sink = new JsonConverter()) {
            assertThat(usual.runUntilFailure())
                    .contains("FORMAT_CANNOT_CARRY", "holds NaN or an infinity", "nan=send", "nan=null");

            String withNan = sending.runTo(6).events.stream()
                    .filter(sent -> sent.payload().at("/after/f64").asString("").equals("NaN"))
                    .findFirst()
                    .orElseThrow()
                    .value();
            sink.configure(Map.of(), false);
            byte[] whole = withNan.replace(",\"source\":{", ",\"ts_ms\":0,\"source\":{")
                    .getBytes(UTF_8);
            assertThat(((Struct) sink.toConnectData("t", whole).value())
                            .getStruct("after")
                            .get("f64"))
                    .isEqualTo(0.0);
        }
    }

    @Test
    void forAnotherConverterThanJsonsTheSchemasHaveNamesThatAvroAllows() {
        try (FakeWorker worker =
                FakeWorker.of(Corpus.unpack("rs-orders", folder), "keys=id", "value.converter=a.AvroConverter")) {
            FakeWorker.Sent first =
                    worker.runUntil(() -> !worker.events.isEmpty()).events.get(0);

            assertThat(first.key()).contains("lake.default.rs_orders.Key");
            assertThat(first.value()).contains("lake.default.rs_orders.Envelope", "\"collection\":\"rs-orders\"");
        }
    }

    @Test
    void aConverterForBytesIsGivenThePublishersJson() {
        Path root = Corpus.unpack("all-types", folder);

        try (FakeWorker worker = FakeWorker.of(
                root,
                "keys=id",
                "from=snapshot",
                "key.converter=ByteArrayConverter",
                "value.converter=ByteArrayConverter")) {
            assertThat(worker.runTo(6).events)
                    .<JsonNode>map(sent -> Json.MAPPER.readTree(sent.value()).at("/after/f64"))
                    .containsExactlyInAnyOrderElementsOf(
                            Corpus.answers("all-types").get("snapshot").findValues("f64"));
            assertThat(worker.events).allMatch(sent -> sent.key().matches("\\{\"id\":\\d+}"));
            assertThat(worker.heartbeats)
                    .singleElement()
                    .matches(beat -> beat.value().equals("{\"table\":\"lake.default.all-types\"}"));
        }
    }

    @Test
    void aTransformThatChangesAStructInPlaceIsObeyedAndTouchesNoOtherRecord() {
        try (FakeWorker worker = FakeWorker.of(Corpus.unpack("key-change", folder), "keys=id");
                FakeWorker negating =
                        FakeWorker.of(Corpus.unpack("key-change", folder.resolve("copy")), "keys=id", "name=other")) {
            negating.transform = record -> {
                Struct key = (Struct) record.key();
                key.put("id", -key.getInt32("id"));
            };

            assertThat(negating.runTo(6).events)
                    .map(sent ->
                            -Json.MAPPER.readTree(sent.key()).at("/payload/id").asInt())
                    .isEqualTo(worker.runTo(6).events.stream()
                            .map(sent -> Json.MAPPER
                                    .readTree(sent.key())
                                    .at("/payload/id")
                                    .asInt())
                            .toList());
        }
    }

    @Test
    void aKeyIsNeverMadeNull() {
        try (FakeWorker worker = FakeWorker.of(Corpus.unpack("all-types", folder), "keys=id,f64", "nan=null")) {
            assertThat(worker.runUntilFailure()).contains("DUPLICATE_KEY", "'f64'");
            assertThat(worker.set("duplicateKeys=allow").restart().runTo(6).events)
                    .anyMatch(sent -> sent.key().contains("\"f64\":\"NaN\""));
        }
    }

    private static void compare(Path root, String... properties) {
        try (FakeWorker worker = FakeWorker.of(root, properties).set("nan=null");
                Lake lake = new Lake(HeapPlan.forReading())) {
            Inventory inventory = lake.read(Settings.of(worker.properties).config());
            TableConfig table = inventory.config().tables().get(0);
            DeltaTable log = inventory.logOf(table);
            PublishConfig publish = table.publish().orElseThrow();
            RowOptions asText = publish.rows().orElseThrow().applyTo(table.rowOptions());
            List<List<JsonNode>> expected = new ArrayList<>();
            for (RowEvent event : RowStream.open(
                            log, asText, StreamPosition.find(log, asText, publish.from()), log.latestVersion())
                    .events()
                    .toList()) {
                String key = event.key() == null ? null : new String(event.key(), UTF_8);
                expected.add(comparable(key, FakeWorker.withoutReadTime(new String(event.value(), UTF_8))));
                if (event.endsKey()) {
                    expected.add(comparable(key, null));
                }
            }

            assertThat(worker.runTo(log.latestVersion()).events)
                    .isNotEmpty()
                    .map(sent -> comparable(sent.key(), sent.value()))
                    .containsExactlyElementsOf(expected);
        }
    }

    /** The converter writes the fields of {@code source} that are null, and has no spelling for an infinity. */
    private static List<JsonNode> comparable(String key, String value) {
        JsonNode event = Json.MAPPER.readTree(String.valueOf(value).replaceAll("-?1e999", "null"));
        if (event.at("/payload/source") instanceof ObjectNode source) {
            source.removeNulls();
        }
        return List.of(Json.MAPPER.readTree(String.valueOf(key)), event);
    }
}

package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.registry.AvroText;
import io.deltafeed.registry.RegistryConfig;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.PeopleTable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Reads Avro events with Apache Avro's own decoder. The interop profile holds them to Spark's rows. */
class AvroTest {
    private static final String AVRO = "keys: [id], publish: {rows: {format: avro}}";

    @TempDir
    Path folder;

    private FakeRegistry server;
    private SchemaRegistry registry;

    @BeforeEach
    void start() throws IOException {
        server = new FakeRegistry(null);
        registry = new SchemaRegistry(new RegistryConfig(URI.create(server.url()), Map.of(), Optional.empty(), true));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void everyTypeReadsBack() {
        List<RowEvent> events = avro(Corpus.unpack("all-types", folder), AVRO).events(1, 2);

        assertThat(read(events.get(0).key())).hasToString("{\"id\":1}");
        assertThat(read(events.get(0).value()).get("after")).isEqualTo(Reading.json("""
                {"id":1,"bool":true,"i8":127,"i16":32767,"i32":2147483647,"i64":9223372036854775807,"f32":1.1,"f64":0.1,
                "d9":"1234567.89","d18":"123456789012.345678","d38":"1234567890123456789012345678.0123456789",
                "str":"é 東京 😀 \\"q\\" \\\\ \\n\\t","bin":"AP8Q","day":"2024-02-29","ts":"2024-02-29T12:34:56.123456Z",
                "ntz":"2024-02-29T12:34:56.654321","rec":{"a":1,"b":{"c":"c","d":"2000-01-01T00:00:00Z"}},
                "arr":[1,null,3],"recs":[{"x":1.5,"y":["a",null]},null],"m":{"a":1,"b":null},
                "mm":[{"key":1,"value":["1.5"]},{"key":2,"value":null}]}"""));
        JsonNode least = read(events.get(1).value());
        assertThat(Stream.of("d9", "d18", "d38", "f32", "ts")
                        .map(column -> least.get("after").get(column).asString()))
                .containsExactly(
                        "-0.01",
                        "0.000000",
                        "-9999999999999999999999999999.9999999999",
                        "NaN",
                        "1969-12-31T23:59:59.999999Z");
        assertThat(least.get("source").toString())
                .contains("\"table\":\"s.d.t\",\"version\":2", "\"collection\":\"t\",\"snapshot\":null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "key-change", "deletion-vectors", "variant"})
    void eventsAreThoseOfTheJsonFormat(String name) {
        Path table = Corpus.unpack(name, folder);
        String keys = "keys: " + Corpus.answers(name).get("keys") + ", ";
        Function<JsonNode, String> meaning = event ->
                (event.get("op").asString() + event.get("before") + event.get("after") + event.at("/source/version"));

        assertThat(avro(table, keys + "publish: {rows: {format: avro, timestamps: text}}")
                        .events())
                .extracting(event -> meaning.apply(read(event.value())))
                .containsExactlyInAnyOrderElementsOf(
                        Streamed.values(Streamed.of(table, keys + "served: true")
                                        .events())
                                .stream()
                                .map(meaning)
                                .toList());
    }

    @Test
    void decimalsOfEveryLengthAndMalformedTextReadBack() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "decimal(18,0)"), field("text", "string"));
        List<Long> numbers = IntStream.range(0, 59)
                .mapToObj(bit -> 1L << bit)
                .flatMap(power -> Stream.of(power, power - 1, -power, -power - 1))
                .toList();
        table.log.commit(table.file(
                "optional int64 id (DECIMAL(18,0)); optional binary text (STRING);",
                numbers.stream()
                        .<Consumer<Group>>map(number -> row -> row.append("id", number)
                                .append("text", Binary.fromConstantByteArray(new byte[] {'a', -1})))
                        .toList()));

        List<RowEvent> events = avro(folder, AVRO).events();

        assertThat(events)
                .extracting(event ->
                        Long.valueOf(read(event.value()).at("/after/id").asString()))
                .isEqualTo(numbers);
        assertThat(new String(events.get(0).value(), ISO_8859_1))
                .contains(new String("a\uFFFD".getBytes(UTF_8), ISO_8859_1));
    }

    @Test
    void namesThatAvroForbidsAreRespelledAndAClashStops() {
        PeopleTable table = new PeopleTable(folder, 1);
        Stream.of("first name", "2nd", "名前", "住所").forEach(table::addColumn);
        table.append(1);

        assertThat(read(avro(folder, AVRO).events().get(0).value()).get("after").propertyNames())
                .contains("first_name", "_2nd", "_u540d_u524d", "_u4f4f_u6240");
        assertThat(server.versionsOf("topic-value"))
                .as("only versions with rows are registered")
                .hasSize(1);

        table.addColumn("first-name");
        table.append(1);
        assertThatThrownBy(avro(folder, AVRO)::events)
                .hasMessageContaining("'first name' and 'first-name' would both be called first_name");
    }

    @Test
    void aFlatEventAndNestedTextReadBack() {
        JsonNode event = read(avro(
                        Corpus.unpack("all-types", folder),
                        "publish: {rows: {format: avro, envelope: flat, nested: json, timestamps: millis, columns: [ts, arr]}}")
                .events(1, 1)
                .get(0)
                .value());

        assertThat(event.toString())
                .startsWith(
                        "{\"ts\":\"2024-02-29T12:34:56.123Z\",\"arr\":\"[1,null,3]\",\"_change_type\":\"insert\",\"_commit_version\":1,\"_commit_timestamp\":\"20");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        decimal(9,2) | decimal(12,4) | before.v changes from a decimal of scale 2 to a decimal of scale 4
        date         | timestamp_ntz | before.v changes from date to local-timestamp-micros
        decimal(9,2) | decimal(12,2) |
        integer      | long          |
        """)
    void aChangeThatARegistryWouldWronglyAcceptStops(String from, String to, String refusal) {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"), field("v", from));
        table.log.commit(table.file("optional int64 id;", List.of(row -> row.append("id", 1L))));
        table.log.commit(table.metadata(field("id", "long"), field("v", to)));
        table.log.commit(table.file("optional int64 id;", List.of(row -> row.append("id", 2L))));
        Streamed reading = avro(folder, AVRO);

        if (refusal != null) {
            assertThatThrownBy(reading::events).hasMessageContaining(refusal).hasMessageContaining("change rows.topic");
            server.register(
                    "topic-value",
                    RowSchemas.avro(reading.table(), reading.options(), 3).get(SchemaIds.Role.VALUE));
        }
        assertThat(reading.events()).hasSize(2);
        assertThat(server.versionsOf("topic-value")).hasSize(2);
    }

    @Test
    void aSnapshotDeletesByAnyKeyThatTheRowCanHold() {
        Path table = Corpus.unpack("all-types", folder);
        byte[] current = avro(table, AVRO).events(1, 1).get(0).key();
        byte[] other = avro(table, "keys: [rec, d9], publish: {rows: {format: avro}}")
                .events(1, 1)
                .get(0)
                .key();
        Streamed reading = avro(table, "keys: [id], publish: {rows: {format: avro, columns: [id, d9, rec]}}");
        SnapshotDeletes deletes = new SnapshotDeletes(reading.table(), reading.options(), 6);

        assertThat(List.of(deletes.isCurrent(current), deletes.isCurrent(other)))
                .containsExactly(true, false);
        assertThat(read(deletes.valueFor(current, true)).toString())
                .startsWith("{\"before\":{\"id\":1,\"d9\":null,\"rec\":null},\"after\":null")
                .contains("\"last\"");
        assertThat(read(deletes.valueFor(other, false)).get("before").toString())
                .startsWith("{\"id\":null,\"d9\":\"1234567.89\",\"rec\":{\"a\":1,");
        assertThat(deletes.valueFor(
                        avro(table, "keys: [str], publish: {rows: {format: avro}}")
                                .events(1, 1)
                                .get(0)
                                .key(),
                        false))
                .isNull();
        assertThat(deletes.valueFor("{\"id\":1}".getBytes(UTF_8), false)).isNull();
    }

    private Streamed avro(Path table, String settings) {
        return Streamed.of(table, settings).with(registry.idsOf("topic"));
    }

    private JsonNode read(byte[] framed) {
        return Reading.json(new AvroText(registry).toJson(framed).orElseThrow());
    }
}

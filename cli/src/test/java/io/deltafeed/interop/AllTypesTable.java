package io.deltafeed.interop;

import static io.deltafeed.soak.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Spark's table with every type, which begins at version 4 and changes on request, and the rows that its mirror must have. */
final class AllTypesTable {
    private static final Set<String> NESTED = Set.of("rec", "arr", "recs", "m", "mm");

    private final Path folder;
    private final Path table;

    /** What the table holds, by id, as the corpus's answers spell it. */
    private final Map<Integer, ObjectNode> expected = new TreeMap<>();

    AllTypesTable(Path folder) throws IOException {
        this.folder = folder;
        this.table = Corpus.unpack("all-types", folder);
        for (int version = 5; version <= 6; version++) {
            Files.move(commitFile(version), folder.resolve(version + ".json"));
        }
        IntStream.rangeClosed(0, 4).forEach(this::expectChangesOf);
    }

    Path root() {
        return table;
    }

    /** Updates, deletes, and adds a column. After each version it calls the check with the name of that step. */
    void change(Consumer<String> check) throws IOException {
        for (int version = 5; version <= 6; version++) {
            Files.move(folder.resolve(version + ".json"), commitFile(version));
            expectChangesOf(version);
            check.accept("version " + version);
        }
        commit(7, metadataWithVariant(), add("a.parquet", 6, 7, 8));
        check.accept("an added column");
    }

    /** Follows {@link #change} with version 8, and deletes the file that this version removes. */
    void rewriteAndVacuum() throws IOException {
        commit(8, TestLog.remove("a.parquet"), add("b.parquet", 7, 9));
        List.of(6, 8).forEach(expected::remove);
        Files.delete(table.resolve("a.parquet"));
    }

    /** Waits until PostgreSQL's table of that name has the rows of this one. */
    void awaitMirror(Postgres postgres, String name, boolean hasNullForNaN, Supplier<String> context) {
        await().atMost(Duration.ofSeconds(90)).untilAsserted(() -> {
            List<JsonNode> mirror = postgres.rows(name);
            assertThat(mirror)
                    .as(() -> name + " after " + context.get())
                    .extracting(row -> row.get("id").asInt())
                    .containsExactlyElementsOf(expected.keySet());
            for (JsonNode row : mirror) {
                expected.get(row.get("id").asInt()).forEachEntry((column, value) -> {
                    boolean isLost = hasNullForNaN && value.stringValue("").equals("NaN");
                    assertThat(spell(column, row.required(column)))
                            .as(() ->
                                    "%s of row %s in %s after %s".formatted(column, row.get("id"), name, context.get()))
                            .isEqualTo(isLost ? "null" : spell(column, value));
                });
            }
        });
    }

    /** One spelling for what PostgreSQL prints and for what the answers have. */
    private static String spell(String column, JsonNode value) {
        if (value.isNull() || NESTED.contains(column) || column.equals("v")) {
            return value.isObject() && column.equals("m")
                    ? value.propertyStream()
                            .map(entry -> "[\"" + entry.getKey() + "\"," + entry.getValue() + "]")
                            .collect(Collectors.joining(",", "[", "]"))
                    : value.toString();
        }
        String text = value.asString();
        return switch (column) {
            case "d9", "d18", "d38" -> new BigDecimal(text).stripTrailingZeros().toPlainString();
            case "f32" -> Float.toString(Float.parseFloat(text) + 0f);
            case "f64" -> Double.toString(Double.parseDouble(text) + 0.0);
            case "ts", "ntz" -> LocalDateTime.parse(text.replace("Z", "")).toString();
            case "bin" ->
                text.startsWith("\\x")
                        ? Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.substring(2)))
                        : text;
            default -> text;
        };
    }

    private void expectChangesOf(int version) {
        for (JsonNode change : Corpus.answers("all-types").at("/changes/" + version)) {
            ObjectNode row = (ObjectNode) change;
            String type = row.remove("_change_type").asString();
            if (!type.equals("update_preimage")) {
                expected.compute(row.get("id").asInt(), (id, old) -> type.equals("delete") ? null : row);
            }
        }
    }

    private String metadataWithVariant() throws IOException {
        String metadata = Files.readAllLines(commitFile(0)).stream()
                .filter(line -> line.startsWith("{\"metaData\""))
                .findFirst()
                .orElseThrow();
        ObjectNode action = (ObjectNode) Json.MAPPER.readTree(metadata);
        ObjectNode schema = (ObjectNode)
                Json.MAPPER.readTree(action.at("/metaData/schemaString").asString());
        schema.withArray("fields")
                .addObject()
                .put("name", "v")
                .put("type", "variant")
                .put("nullable", true)
                .putObject("metadata");
        action.withObject("metaData").put("schemaString", schema.toString());
        return action.toString();
    }

    /** Each row has its id as a variant of one byte, and as the microseconds of its timestamp. */
    private String add(String file, int... ids) {
        long size = TestParquet.write(
                table.resolve(file),
                "optional int32 id; optional int64 ts (TIMESTAMP(MICROS,true)); optional group v { required binary metadata; required binary value; }",
                settings -> {},
                Arrays.stream(ids)
                        .<Consumer<Group>>mapToObj(id -> row -> row.append("id", id)
                                .append("ts", (long) id)
                                .addGroup("v")
                                .append("metadata", Binary.fromConstantByteArray(new byte[] {1, 0, 0}))
                                .append("value", Binary.fromConstantByteArray(new byte[] {12, (byte) id})))
                        .toList());
        Arrays.stream(ids)
                .forEach(id -> expected.put(
                        id,
                        Json.MAPPER
                                .createObjectNode()
                                .put("id", id)
                                .put("ts", "1970-01-01T00:00:00.00000" + id + "Z")
                                .put("v", id)
                                .putNull("str")));
        return TestLog.add(file, size);
    }

    private void commit(int version, String... actions) throws IOException {
        Files.move(Files.write(folder.resolve("draft"), List.of(actions)), commitFile(version));
    }

    private Path commitFile(int version) {
        return new TestLog(table).file(version);
    }
}

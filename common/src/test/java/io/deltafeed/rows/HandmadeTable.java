package io.deltafeed.rows;

import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;

/** A table whose schema and files a test spells out. JSON is written with single quotes. */
final class HandmadeTable {
    final TestLog log;
    final Map<String, String> settings = new HashMap<>(TestLog.FEED_ON);
    Map<String, String> partitionValues = Map.of();
    Consumer<ExampleParquetWriter.Builder> parquet = builder -> {};
    private int files;

    HandmadeTable(Path root) {
        this.log = new TestLog(root);
    }

    /** @param type a name, or JSON */
    static String field(String name, String type) {
        return field(name, type, "{}");
    }

    static String field(String name, String type, String metadata) {
        return "{'name':'%s','type':%s,'nullable':true,'metadata':%s}".formatted(name, quoted(type), metadata);
    }

    static String struct(String... fields) {
        return Stream.of(fields).collect(Collectors.joining(",", "{'type':'struct','fields':[", "]}"));
    }

    static String array(String element) {
        return "{'type':'array','elementType':" + quoted(element) + ",'containsNull':true}";
    }

    /** Partitioned by the columns of {@link #partitionValues}. */
    String metadata(String... fields) {
        return TestLog.action(
                "metaData",
                Map.of(
                        "id", "handmade",
                        "format", Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString", struct(fields).replace('\'', '"'),
                        "partitionColumns", partitionValues.keySet(),
                        "configuration", settings));
    }

    void create(String... fields) {
        log.commit(TestLog.protocol(), metadata(fields));
    }

    /** Writes {@code N.parquet}, counting from 0, and returns its add. */
    String file(String parquetFields, List<Consumer<Group>> rows) {
        String path = files++ + ".parquet";
        return add(path, TestParquet.write(log.root().resolve(path), parquetFields, parquet, rows));
    }

    String add(String path, long size) {
        return TestLog.action(
                "add", Map.of("path", path, "partitionValues", partitionValues, "size", size, "dataChange", true));
    }

    static String removal(String add) {
        return add.replace("{\"add\":", "{\"remove\":");
    }

    Reading reading() {
        return Reading.of(log.root());
    }

    /** Commits one file and returns its rows as events show them, with single quotes. */
    List<String> readBack(String parquetFields, List<Consumer<Group>> rows) {
        return readBack(file(parquetFields, rows));
    }

    List<String> readBack(String add) {
        return reading().values(log.commit(add)).stream()
                .map(event -> event.get("after").toString().replace('"', '\''))
                .toList();
    }

    private static String quoted(String type) {
        return type.startsWith("{") ? type : "'" + type + "'";
    }
}

package io.deltafeed.soak;

import static java.util.stream.Collectors.joining;

import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;

/**
 * A large Parquet file that inserts or updates the ids from 0 up to {@code rows}. Each row is a function of its id, so
 * that nothing has to be remembered to check the events.
 *
 * @param before null if the file inserts
 */
record BulkFile(Path path, List<Column> columns, int rows, Image before, Image after) {
    static final List<Column> ID_AND_DAY = List.of(new Column("id", false), new Column("day", true));

    private static final long ROW_GROUP_BYTES = 300 << 20;
    private static final long SHUFFLING_PRIME = 7_919;

    /** Holds longs or strings. */
    record Column(String name, boolean isString) {
        String parquetField() {
            return (isString ? "optional binary %s (STRING);" : "optional int64 %s;").formatted(name);
        }
    }

    /** The values of an id's row, in the order of the columns. Its strings need no escaping in JSON. */
    interface Image extends IntFunction<List<?>> {}

    static BulkFile ofInserts(Path path, List<Column> columns, int rows, Image image) {
        write(path, fields(columns), rows, (row, id) -> fill(row, image.apply(id)));
        return new BulkFile(path, columns, rows, null, image);
    }

    /** A change file with all pre-images, then all post-images in another order, so that pairing has to sort. */
    static BulkFile ofUpdates(Path path, int rows) {
        Image before = id -> List.of((long) id, "old " + id);
        Image after = id -> List.of((long) id, "new " + id);
        write(path, fields(ID_AND_DAY) + "optional binary _change_type (STRING);", 2 * rows, (row, i) -> {
            fill(row, i < rows ? before.apply(i) : after.apply((int) (i * SHUFFLING_PRIME % rows)));
            row.append("_change_type", i < rows ? "update_preimage" : "update_postimage");
        });
        return new BulkFile(path, ID_AND_DAY, rows, before, after);
    }

    /** Text that Snappy and LZ4 cannot shorten. The length must be a multiple of four. */
    static String noise(SplittableRandom random, int length) {
        byte[] bytes = new byte[length / 4 * 3];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    boolean inserts() {
        return before == null;
    }

    long bytes() {
        return path.toFile().length();
    }

    /** The stored size of the first page of every column, which a reader needs before it has one whole row. */
    long firstPagesBytes() throws IOException {
        var options =
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build();
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(path), options)) {
            long bytes = 0;
            for (ColumnChunkMetaData chunk : reader.getRowGroups().get(0).getColumns()) {
                bytes += reader.readOffsetIndex(chunk).getCompressedPageSize(0);
            }
            return bytes;
        }
    }

    /** The event of an id, up to its first timestamp. Comparing text is far quicker than parsing gigabytes of JSON. */
    String startOfEvent(int id) {
        return "{\"before\":" + (inserts() ? "null" : json(before.apply(id))) + ",\"after\":" + json(after.apply(id))
                + ",\"op\":\"" + (inserts() ? "c" : "u") + "\",";
    }

    private String json(List<?> values) {
        List<String> members = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            String quote = columns.get(i).isString() ? "\"" : "";
            members.add("\"" + columns.get(i).name() + "\":" + quote + values.get(i) + quote);
        }
        return "{" + String.join(",", members) + "}";
    }

    private static String fields(List<Column> columns) {
        return columns.stream().map(Column::parquetField).collect(joining());
    }

    private static void fill(Group row, List<?> values) {
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) instanceof String text) {
                row.add(i, text);
            } else {
                row.add(i, (Long) values.get(i));
            }
        }
    }

    private static void write(Path path, String fields, int count, ObjIntConsumer<Group> fill) {
        List<Consumer<Group>> rows = new AbstractList<>() {
            @Override
            public Consumer<Group> get(int index) {
                return row -> fill.accept(row, index);
            }

            @Override
            public int size() {
                return count;
            }
        };
        // With dictionaries, the writer of a wide table would fill the test's heap before it gave them up.
        TestParquet.write(
                path,
                fields,
                settings -> settings.withCompressionCodec(CompressionCodecName.SNAPPY)
                        .withRowGroupSize(ROW_GROUP_BYTES)
                        .withDictionaryEncoding(false),
                rows);
    }
}

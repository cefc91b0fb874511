package io.deltafeed.testkit;

import static org.apache.parquet.hadoop.metadata.CompressionCodecName.GZIP;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.LZ4_RAW;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.SNAPPY;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.UNCOMPRESSED;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.roaringbitmap.RoaringBitmap;

/** Writes a {@link RandomTable}'s files, each with its own codec, encodings and sizes of pages and row groups. */
final class RandomFiles {
    private final Path root;
    private final Random random;
    private int count;

    /** @param fields of its add and its remove */
    record DataFile(Map<String, Object> fields, List<RandomRow> rows, RoaringBitmap deleted) {
        List<RandomRow> liveRows() {
            return IntStream.range(0, rows.size())
                    .filter(i -> !deleted.contains(i))
                    .mapToObj(rows::get)
                    .toList();
        }

        String action(String name, boolean dataChange) {
            Map<String, Object> all = new HashMap<>(fields);
            all.put("dataChange", dataChange);
            all.put(name.equals("add") ? "modificationTime" : "deletionTimestamp", 1704067200000L);
            return TestLog.action(name, all);
        }
    }

    record ChangeRow(RandomRow row, String type) {}

    RandomFiles(Path root, Random random) {
        this.root = root;
        this.random = random;
    }

    DataFile data(String region, List<RandomRow> rows) {
        List<Consumer<Group>> fills =
                rows.stream().<Consumer<Group>>map(row -> row::fill).toList();
        return new DataFile(write("", region, "", fills), rows, new RoaringBitmap());
    }

    /** Returns the action. */
    String cdc(String region, List<ChangeRow> changes) {
        List<Consumer<Group>> fills = changes.stream()
                .<Consumer<Group>>map(change -> row -> change.row().fill(row.append("_change_type", change.type())))
                .toList();
        Map<String, Object> fields = write("_change_data/", region, "optional binary _change_type (STRING);", fills);
        fields.put("dataChange", false);
        return TestLog.action("cdc", fields);
    }

    DataFile withDeleted(DataFile file, RoaringBitmap deleted) {
        Map<String, Object> fields = new HashMap<>(file.fields());
        fields.remove("deletionVector");
        if (!deleted.isEmpty()) {
            fields.put(
                    "deletionVector",
                    random.nextBoolean()
                            ? TestVectors.inline(deleted)
                            : TestVectors.inFile(deleted, root, new UUID(random.nextLong(), count++)));
        }
        return new DataFile(fields, file.rows(), deleted);
    }

    private Map<String, Object> write(String folder, String region, String moreFields, List<Consumer<Group>> rows) {
        String path = folder + "region=" + region + "/part-" + count++ + ".parquet";
        long size = TestParquet.write(root.resolve(path), RandomRow.STORED_FIELDS + moreFields, this::vary, rows);
        return new HashMap<>(Map.of("path", path, "partitionValues", Map.of("region", region), "size", size));
    }

    private void vary(ExampleParquetWriter.Builder settings) {
        settings.withCompressionCodec(
                        List.of(UNCOMPRESSED, SNAPPY, ZSTD, GZIP, LZ4_RAW).get(random.nextInt(5)))
                .withWriterVersion(random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                .withDictionaryEncoding(random.nextBoolean())
                .withPageSize(4096)
                .withMinRowCountForPageSizeCheck(1)
                .withPageRowCountLimit(2 + random.nextInt(30))
                .withRowGroupRowCountLimit(10 + random.nextInt(200));
    }
}

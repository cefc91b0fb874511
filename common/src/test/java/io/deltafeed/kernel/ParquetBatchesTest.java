package io.deltafeed.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.defaults.internal.parquet.ParquetFileReader;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.deltafeed.actions.Action;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetBatchesTest {
    private static final String NAME = "checkpoint.parquet";
    private static final int ROWS = 3000;
    private static final String FIELDS = """
            optional group add {
              optional binary path (STRING);
              optional group partitionValues (MAP) {
                repeated group key_value { required binary key (STRING); optional binary value (STRING); }
              }
              optional int64 size;
              optional int64 modificationTime;
              optional boolean dataChange;
              optional binary stats (STRING);
              optional binary unread (STRING);
            }""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "PARQUET_1_0,SNAPPY,true",
        "PARQUET_1_0,UNCOMPRESSED,false",
        "PARQUET_1_0,GZIP,false",
        "PARQUET_2_0,SNAPPY,false",
        "PARQUET_2_0,ZSTD,true"
    })
    void readsWhatKernelsOwnReaderDoes(WriterVersion version, CompressionCodecName codec, boolean dictionary)
            throws IOException {
        long size = write(version, codec, dictionary);

        List<Action> expected = actions(new ParquetFileReader(new HadoopFileIO(new Configuration()))
                .read(
                        FileStatus.of(folder.resolve(NAME).toUri().toString(), size, 0),
                        LogSchema.LIVE_FILES,
                        Optional.empty()));

        assertThat(actions(open(size))).hasSize(ROWS / 5 * 4).isEqualTo(expected);
    }

    @Test
    void aTruncatedFileFails() throws IOException {
        write(WriterVersion.PARQUET_1_0, CompressionCodecName.SNAPPY, true);
        byte[] whole = Files.readAllBytes(folder.resolve(NAME));
        for (int size : new int[] {whole.length - 1, 3, 0}) {
            Files.write(folder.resolve(NAME), Arrays.copyOf(whole, size));

            assertThatThrownBy(() -> actions(open(size))).hasMessageContaining("truncated");
        }
    }

    private long write(WriterVersion version, CompressionCodecName codec, boolean dictionary) {
        return TestParquet.write(
                folder.resolve(NAME),
                FIELDS,
                writer -> writer.withWriterVersion(version)
                        .withCompressionCodec(codec)
                        .withDictionaryEncoding(dictionary)
                        .withPageRowCountLimit(300)
                        .withRowGroupRowCountLimit(1300),
                IntStream.range(0, ROWS)
                        .mapToObj(i -> (Consumer<Group>) row -> fill(row, i))
                        .toList());
    }

    private static void fill(Group row, int i) {
        if (i % 5 > 0) {
            Group add = row.addGroup("add").append("path", "part-" + i).append("size", (long) i);
            add.append("modificationTime", 7L).append("dataChange", false).append("unread", "x");
            Group partitions = add.addGroup("partitionValues");
            for (int column = 0; column < i % 3; column++) {
                partitions.addGroup("key_value").append("key", "c" + column).append("value", "v" + i % 7);
            }
        }
    }

    private ParquetBatches open(long size) {
        TableFiles files = LocalTables.at(folder);
        return new ParquetBatches(files, files.root().child(NAME), size, LogSchema.LIVE_FILES);
    }

    private static List<Action> actions(CloseableIterator<ColumnarBatch> batches) throws IOException {
        List<Action> actions = new ArrayList<>();
        try (batches) {
            batches.forEachRemaining(batch -> actions.addAll(ActionDecoder.decode(batch)));
        }
        return actions;
    }
}

package io.deltafeed.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet files with parquet-java, as Spark does. */
public final class TestParquet {
    private TestParquet() {}

    /**
     * Returns the file's size.
     *
     * @param fields in Parquet's schema language, such as {@code optional int64 id;}
     * @param rows each fills one row
     */
    public static long write(
            Path file, String fields, Consumer<ExampleParquetWriter.Builder> settings, List<Consumer<Group>> rows) {
        return write(file, MessageTypeParser.parseMessageType("message row {" + fields + "}"), settings, rows);
    }

    public static long write(
            Path file,
            MessageType schema,
            Consumer<ExampleParquetWriter.Builder> settings,
            List<Consumer<Group>> rows) {
        var builder = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(schema);
        settings.accept(builder);
        try {
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            try (ParquetWriter<Group> writer = builder.build()) {
                for (Consumer<Group> fill : rows) {
                    Group row = new SimpleGroup(schema);
                    fill.accept(row);
                    writer.write(row);
                }
            }
            return Files.size(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

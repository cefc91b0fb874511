package io.deltafeed.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * A lake of tables with one row each, on a disk or on MinIO. Each commit adds one row, whose id is its table's number.
 * The first tables take further commits, and are made anew for each run.
 */
public final class OneRowLake {
    /** How many tables may be given to {@link #commit}. */
    public static final int CHANGING = 200;

    private final Path folder;
    private final @Nullable MinioServer minio;
    private final AtomicIntegerArray versions;

    private OneRowLake(Path folder, @Nullable MinioServer minio, int count) {
        this.folder = folder;
        this.minio = minio;
        this.versions = new AtomicIntegerArray(count);
    }

    public static OneRowLake onDisk(Rig rig, int count) throws IOException {
        return new OneRowLake(rig.workloads().resolve("lake-" + count), null, count).fill(rig);
    }

    public static OneRowLake onMinio(Rig rig, int count) throws IOException {
        return new OneRowLake(onDisk(rig, count).folder, rig.minio(), count).fill(rig);
    }

    public String location() {
        return minio == null ? folder.toString() : "s3://" + S3Server.BUCKET + "/" + folder.getFileName();
    }

    public int count() {
        return versions.length();
    }

    public static String nameOf(int table) {
        return "t%05d".formatted(table);
    }

    /** The table's latest version. */
    public int versionOf(int table) {
        return versions.get(table);
    }

    /** Returns the new version. */
    public int commit(int table) {
        int version = versions.incrementAndGet(table);
        write(table, version, "");
        return version;
    }

    private OneRowLake fill(Rig rig) throws IOException {
        Path done = Files.createDirectories(rig.workloads().resolve("uploaded"))
                .resolve(folder.getFileName() + (minio == null ? "-disk" : "-minio"));
        IntStream.range(0, Files.exists(done) ? CHANGING : count()).parallel().forEach(this::create);
        Files.writeString(done, "");
        return this;
    }

    private void create(int table) {
        if (minio == null) {
            delete(folder.resolve(nameOf(table)));
            TestParquet.write(
                    firstFileOf(table),
                    "optional int64 id; optional binary day (STRING);",
                    settings -> settings.withCompressionCodec(CompressionCodecName.SNAPPY),
                    List.of(row -> row.append("id", (long) table).append("day", "today")));
        } else {
            minio.delete(folder.getFileName() + "/" + nameOf(table));
        }
        write(table, 0, TestLog.protocol() + "\n" + TestLog.metadata("id-" + table, TestLog.FEED_ON) + "\n");
    }

    private void write(int table, int version, String actionsBefore) {
        try {
            byte[] data = Files.readAllBytes(firstFileOf(table));
            String file = "part-" + version + ".parquet";
            put(table, file, data);
            put(
                    table,
                    "_delta_log/%020d.json".formatted(version),
                    (actionsBefore + TestLog.add(file, data.length)).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void put(int table, String path, byte[] content) throws IOException {
        if (minio == null) {
            Path root = folder.resolve(nameOf(table));
            Files.createDirectories(root.resolve("_delta_log"));
            Files.move(
                    Files.write(root.resolve(".draft"), content), root.resolve(path), StandardCopyOption.ATOMIC_MOVE);
        } else {
            minio.put(folder.getFileName() + "/" + nameOf(table) + "/" + path, content);
        }
    }

    private static void delete(Path root) {
        try {
            Utils.delete(root.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path firstFileOf(int table) {
        return folder.resolve(nameOf(table)).resolve("part-0.parquet");
    }
}

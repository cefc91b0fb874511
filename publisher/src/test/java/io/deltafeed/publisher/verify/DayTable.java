package io.deltafeed.publisher.verify;

import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;

/** A table of {@code id} and {@code day}, whose files a test writes and removes by name. */
final class DayTable {
    final TestLog log;

    DayTable(Path root) {
        this.log = TestLog.create(root);
    }

    /** The ids from one to another, each with that day. */
    static Map<Long, String> rows(long first, long last, String day) {
        Map<Long, String> rows = new TreeMap<>();
        LongStream.rangeClosed(first, last).forEach(id -> rows.put(id, day));
        return rows;
    }

    /** Text that no compression makes fit into a small topic. */
    static String noise(int bytes) {
        byte[] random = new byte[bytes];
        new Random(bytes).nextBytes(random);
        return Base64.getEncoder().encodeToString(random);
    }

    long write(String file, Map<Long, String> rows, String... removedFiles) {
        List<Consumer<Group>> groups = rows.entrySet().stream()
                .<Consumer<Group>>map(
                        row -> group -> group.append("id", row.getKey()).append("day", row.getValue()))
                .toList();
        long size = TestParquet.write(
                log.root().resolve(file), "optional int64 id; optional binary day (STRING);", settings -> {}, groups);
        return log.commit(Stream.concat(
                Stream.of(action("add", file, size)), Stream.of(removedFiles).map(this::removal)));
    }

    long remove(String file) {
        return log.commit(removal(file));
    }

    static String action(String name, String file, long size) {
        return TestLog.action(
                name, Map.of("path", file, "partitionValues", Map.of(), "size", size, "dataChange", true));
    }

    private String removal(String file) {
        return action("remove", file, log.root().resolve(file).toFile().length());
    }
}

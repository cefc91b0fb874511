package io.deltafeed.benchmarks.workloads;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * A table of orders on the local disk.
 *
 * @param backlogCommits how many commits are there at the start
 * @param backlogRecords the row events of those, tombstones included
 * @param laterCommits how many of one row each follow
 */
public record RowsTable(Path folder, int backlogCommits, long backlogRecords, int laterCommits, boolean insertsOnly) {
    private static final int ROWS_PER_COMMIT = 100_000;

    /** A copy whose log grows when it is told to. */
    public record Staged(Path source, Path folder) {
        /** At one stroke, as a writer's rename does. */
        public void commit(int version) throws IOException {
            String commit = "_delta_log/%020d.json".formatted(version);
            Files.move(Files.copy(source.resolve(commit), folder.resolve("next-commit")), folder.resolve(commit));
        }
    }

    public static RowsTable usual(Rig rig) throws Exception {
        return inserts(rig, "orders", 20, 40);
    }

    public static RowsTable tenfold(Rig rig) throws Exception {
        return inserts(rig, "orders-tenfold", 200, 0);
    }

    /** 500,000 rows, eight updates of a fifth, and two deletes of a twentieth, all with deletion vectors. */
    public static RowsTable updates(Rig rig) throws Exception {
        Path folder = make(rig, "updates", "make_updates", usual(rig).folder());
        return new RowsTable(folder, 11, 500_000 + 8 * 100_000 + 2 * 2 * 25_000, 0, false);
    }

    public RowsTable backlogOnly() {
        return new RowsTable(folder, backlogCommits, backlogRecords, 0, insertsOnly);
    }

    /** With the commits of the backlog. */
    public Staged stage(Rig rig) throws IOException {
        Staged staged = new Staged(folder, rig.workloads().resolve("staged"));
        Utils.delete(staged.folder().toFile());
        Files.createDirectories(staged.folder().resolve("_delta_log"));
        for (Path file : dataFiles()) {
            Path link = staged.folder().resolve(folder.relativize(file));
            Files.createDirectories(link.getParent());
            Files.createLink(link, file);
        }
        for (int version = 0; version < backlogCommits; version++) {
            staged.commit(version);
        }
        return staged;
    }

    private List<Path> dataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> Files.isRegularFile(file) && !file.startsWith(folder.resolve("_delta_log")))
                    .toList();
        }
    }

    private static RowsTable inserts(Rig rig, String name, int commits, int laterCommits) throws Exception {
        Path folder = make(rig, name, "make_orders", commits, ROWS_PER_COMMIT, laterCommits);
        return new RowsTable(folder, commits, (long) commits * ROWS_PER_COMMIT, laterCommits, true);
    }

    private static Path make(Rig rig, String name, String script, Object... args) throws Exception {
        Path folder = rig.workloads().resolve(name);
        if (!Files.exists(folder)) {
            Path unfinished = rig.workloads().resolve("unfinished");
            Utils.delete(unfinished.toFile());
            try (Child writer = rig.python(
                    script,
                    Stream.concat(Stream.of(unfinished), Stream.of(args)).toArray())) {
                writer.result();
            }
            Files.move(unfinished, folder);
        }
        return folder;
    }
}

package io.deltafeed.testkit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.deltafeed.testkit.RandomFiles.ChangeRow;
import io.deltafeed.testkit.RandomFiles.DataFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A table with real data files, deletion vectors and a change feed, which writes a seeded history and knows what each
 * version truly changed. Its key is {@code id}. One thread may write while others ask for {@link #changesAt}.
 */
public final class RandomTable {
    private final TestLog log;
    private final Random random;
    private final RandomFiles writer;
    private final List<List<Change>> history = new CopyOnWriteArrayList<>();
    private final List<DataFile> files = new ArrayList<>();
    private final List<DataFile> added = new ArrayList<>();
    private final List<DataFile> removed = new ArrayList<>();
    private Map<Long, RandomRow> rows = Map.of();
    private final String tableId;
    private boolean hasFeed = true;
    private boolean setsMetadata;
    private long nextId;

    /** What a version did to one id. */
    public record Change(
            long version,
            long id,
            @Nullable RandomRow before,
            @Nullable RandomRow after) {}

    /** Writes version 0, which has no rows. */
    public RandomTable(Path root, long seed) {
        this.log = new TestLog(root);
        this.random = new Random(seed);
        this.writer = new RandomFiles(root, random);
        this.tableId = "random-" + seed;
        history.add(List.of());
        log.commit(TestLog.protocolWith("deletionVectors"), metadata());
    }

    private String metadata() {
        return TestLog.action(
                "metaData",
                Map.of(
                        "id",
                        tableId,
                        "format",
                        Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                        RandomRow.SCHEMA,
                        "partitionColumns",
                        List.of("region"),
                        "configuration",
                        hasFeed ? TestLog.FEED_ON : Map.of()));
    }

    public Path root() {
        return log.root();
    }

    public long latestVersion() {
        return log.latestVersion();
    }

    /** The rows of the latest version, by id. */
    public Map<Long, RandomRow> rows() {
        return rows;
    }

    /** In the order of their ids. */
    public List<Change> changesAt(long version) {
        return history.get(Math.toIntExact(version));
    }

    /** Commits that many new rows. */
    public long append(int count) {
        add(fresh(count));
        return commit(true, false);
    }

    /** Commits one operation of any kind, which inserts at most that many rows. */
    public long change(int maxNewRows) {
        if (files.isEmpty()) {
            return append(1 + random.nextInt(maxNewRows));
        }
        DataFile file = files.get(random.nextInt(files.size()));
        switch (random.nextInt(9)) {
            case 0, 1 -> add(fresh(1 + random.nextInt(maxNewRows)));
            case 2 -> remove(file);
            case 3 -> hideSome(file);
            case 4 -> {
                add(hideSome(file).stream().map(row -> row(row.id())).toList());
                return commit(true, random.nextBoolean());
            }
            case 5 -> hideAndBringBack(file);
            case 6 -> {
                return merge(file, maxNewRows);
            }
            case 7 -> {
                List<RandomRow> all = List.copyOf(rows.values());
                List.copyOf(files).forEach(this::remove);
                add(all);
                return commit(false, false);
            }
            default -> overwrite(maxNewRows);
        }
        return commit(true, false);
    }

    /** Turns the change feed on or off with the next commit, which may change rows too. */
    public void toggleFeed() {
        hasFeed = !hasFeed;
        setsMetadata = true;
    }

    /** Writes every row again, as a nightly job does, and changes about one in five. */
    public long rewriteAll() {
        List<RandomRow> all = rows.values().stream()
                .map(row -> random.nextInt(5) == 0 ? row(row.id()) : row)
                .toList();
        List.copyOf(files).forEach(this::remove);
        add(all);
        return commit(true, false);
    }

    /** Deletes about half of the rows, updates the others, and inserts fewer than that many. */
    public long overwriteAll(int maxNewRows) {
        overwrite(maxNewRows);
        return commit(true, false);
    }

    /** Rewrites a file, in which some rows are deleted, some updated and the others copied. */
    private long merge(DataFile file, int maxNewRows) {
        List<RandomRow> rewritten = new ArrayList<>(fresh(1 + random.nextInt(maxNewRows)));
        for (RandomRow row : file.liveRows()) {
            if (random.nextInt(5) > 0) {
                rewritten.add(random.nextBoolean() ? row : row(row.id()));
            }
        }
        remove(file);
        add(rewritten);
        return commit(true, true);
    }

    private void overwrite(int maxNewRows) {
        List<RandomRow> replacements = new ArrayList<>(fresh(random.nextInt(maxNewRows)));
        rows.keySet().stream().filter(id -> random.nextBoolean()).forEach(id -> replacements.add(row(id)));
        List.copyOf(files).forEach(this::remove);
        add(replacements);
    }

    /** Grows the file's deletion vector, by few rows or by many. */
    private List<RandomRow> hideSome(DataFile file) {
        RoaringBitmap deleted = file.deleted().clone();
        List<RandomRow> hidden = new ArrayList<>();
        int oneIn = random.nextBoolean() ? 2 : 20;
        for (int i = 0; i < file.rows().size(); i++) {
            if (random.nextInt(oneIn) == 0 && deleted.checkedAdd(i)) {
                hidden.add(file.rows().get(i));
            }
        }
        replaceVector(file, deleted);
        return hidden;
    }

    /** Changes the vector in both directions, as a restore does. */
    private void hideAndBringBack(DataFile file) {
        RoaringBitmap deleted = file.deleted().clone();
        for (int i = 0; i < file.rows().size(); i++) {
            if (!deleted.contains(i)) {
                if (random.nextInt(10) == 0) {
                    deleted.add(i);
                }
            } else if (!rows.containsKey(file.rows().get(i).id())) {
                deleted.remove(i);
            }
        }
        replaceVector(file, deleted);
    }

    private void replaceVector(DataFile file, RoaringBitmap deleted) {
        if (!deleted.equals(file.deleted())) {
            remove(file);
            added.add(writer.withDeleted(file, deleted));
        }
    }

    private List<RandomRow> fresh(int count) {
        nextId += count;
        return LongStream.range(nextId - count, nextId).mapToObj(this::row).toList();
    }

    private RandomRow row(long id) {
        return RandomRow.of(id, history.size(), random);
    }

    private void add(List<RandomRow> newRows) {
        newRows.stream()
                .collect(groupingBy(RandomRow::region, TreeMap::new, toList()))
                .forEach((region, ofRegion) -> added.add(writer.data(region, ofRegion)));
    }

    private void remove(DataFile file) {
        files.remove(file);
        removed.add(file);
    }

    private long commit(boolean dataChange, boolean withCdcFiles) {
        files.addAll(added);
        Map<Long, RandomRow> before = rows;
        rows = new HashMap<>();
        files.forEach(file -> file.liveRows().forEach(row -> rows.put(row.id(), row)));
        Set<Long> ids = new TreeSet<>(before.keySet());
        ids.addAll(rows.keySet());
        List<Change> changes = ids.stream()
                .map(id -> new Change(history.size(), id, before.get(id), rows.get(id)))
                .filter(change -> !Objects.equals(change.before(), change.after()))
                .toList();
        List<String> actions = new ArrayList<>(List.of(TestLog.action("commitInfo", Map.of("operation", "WRITE"))));
        added.forEach(file -> actions.add(file.action("add", dataChange)));
        removed.forEach(file -> actions.add(file.action("remove", dataChange)));
        added.clear();
        removed.clear();
        if (setsMetadata) {
            actions.add(metadata());
            setsMetadata = false;
        }
        if (withCdcFiles && hasFeed) {
            changeRows(changes).stream()
                    .collect(groupingBy(change -> change.row().region(), TreeMap::new, toList()))
                    .forEach((region, ofRegion) -> actions.add(writer.cdc(region, ofRegion)));
        }
        history.add(changes);
        return log.commit(actions.stream());
    }

    private static List<ChangeRow> changeRows(List<Change> changes) {
        List<ChangeRow> changeRows = new ArrayList<>();
        for (Change change : changes) {
            if (change.after() != null) {
                changeRows.add(new ChangeRow(change.after(), change.before() == null ? "insert" : "update_postimage"));
            }
            if (change.before() != null) {
                changeRows.add(new ChangeRow(change.before(), change.after() == null ? "delete" : "update_preimage"));
            }
        }
        return changeRows;
    }
}

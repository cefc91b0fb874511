package io.deltafeed.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import tools.jackson.databind.json.JsonMapper;

/**
 * A table with column mapping whose schema, feed and log change as real tables' do, and which knows its rows. It begins
 * with the key {@code id} and the strings {@code region}, {@code ssn}, {@code note} and {@code extra}. Each value but a
 * region starts with the first name of its column, so that a search can find it.
 */
public final class ShiftingTable {
    private static final int KEY = 1;
    private static final List<String> KEY_TYPES = List.of("integer", "long", "decimal(21,0)", "decimal(23,2)");

    private record Column(int id, String firstName, String name, String type) {}

    /** Each row has its values by their column's id. */
    private record DataFile(String path, long size, List<Map<Integer, String>> rows) {}

    private record State(List<Column> columns, List<DataFile> files) {}

    private final Path root;
    private final Random random;
    private final List<State> restorable = new ArrayList<>();
    private final List<Column> columns = new ArrayList<>();
    private final List<DataFile> files = new ArrayList<>();
    private TestLog log;
    private boolean hasFeed;
    private int lives;
    private int highestId;
    private int nextKey;
    private int filesWritten;

    public ShiftingTable(Path root, long seed, boolean hasFeed) {
        this.root = root;
        this.random = new Random(seed);
        this.hasFeed = hasFeed;
        this.log = new TestLog(root);
        create();
    }

    public Path root() {
        return root;
    }

    /** For commits that no writer would make. */
    public TestLog log() {
        return log;
    }

    public boolean hasFeed() {
        return hasFeed;
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** The present name of a column, unless it has been dropped. */
    public Optional<String> nameOf(String firstName) {
        return columns.stream()
                .filter(column -> column.firstName().equals(firstName))
                .map(Column::name)
                .findFirst();
    }

    /** The rows of the latest version, as a {@link Mirror} holds them. */
    public List<Map<String, String>> rows() {
        return files.stream()
                .flatMap(file -> file.rows().stream())
                .map(row -> {
                    Map<String, String> named = new TreeMap<>();
                    columns.forEach(column -> named.compute(column.name(), (name, absent) -> row.get(column.id())));
                    return named;
                })
                .toList();
    }

    /** One of those rows' values as the {@code json} format spells it, which is what a hash is made of. */
    public String textOf(String name, String value) {
        return name.equals(columns.get(0).name()) && columns.get(0).type().endsWith(",2)") ? value + ".00" : value;
    }

    public long append(int count) {
        return commit(
                Stream.of(add(Stream.generate(() -> row(nextKey++)).limit(count).toList())));
    }

    /** Deletes the first row of a random file, and updates some of its others. */
    public long change() {
        if (files.isEmpty()) {
            return append(3);
        }
        DataFile old = files.get(random.nextInt(files.size()));
        return rewrite(
                old,
                old.rows().stream()
                        .skip(1)
                        .map(row -> random.nextBoolean() ? row : row(Integer.parseInt(requireNonNull(row.get(KEY)))))
                        .toList());
    }

    /** Adds two different rows with one key. */
    public long repeatKey() {
        int key = nextKey++;
        return commit(Stream.of(add(List.of(row(key), row(key)))));
    }

    /** Deletes each file in which a key repeats. No restore goes back before this. */
    public void dropRepeatedKeys() {
        List.copyOf(files).stream()
                .filter(file ->
                        file.rows().stream().map(row -> row.get(KEY)).distinct().count()
                                < file.rows().size())
                .forEach(file -> rewrite(file, List.of()));
        forgetEarlierVersions();
    }

    public long rename(String name, String newName) {
        columns.replaceAll(column -> column.name().equals(name)
                ? new Column(column.id(), column.firstName(), newName, column.type())
                : column);
        return commit(Stream.of(metadata()));
    }

    public long drop(String name) {
        columns.removeIf(column -> column.name().equals(name));
        return commit(Stream.of(metadata()));
    }

    public long addColumn(String name) {
        columns.add(new Column(++highestId, name, name, "string"));
        return commit(Stream.of(metadata()));
    }

    /** Adds a double that is NaN in each later row. */
    public long addNanColumn(String name) {
        columns.add(new Column(++highestId, "NaN", name, "double"));
        return commit(Stream.of(metadata()));
    }

    /** From integer to long, to a decimal, and to a decimal with a fraction. */
    public long widenKey() {
        Column key = columns.get(0);
        columns.set(
                0,
                new Column(
                        KEY,
                        key.firstName(),
                        key.name(),
                        KEY_TYPES.get(Math.min(KEY_TYPES.indexOf(key.type()) + 1, KEY_TYPES.size() - 1))));
        return commit(Stream.of(metadata()));
    }

    /** Goes back to the schema and the files of that many commits ago, or of the oldest version that can be restored. */
    public long restore(int commitsAgo) {
        State then = restorable.get(Math.max(0, restorable.size() - 1 - commitsAgo));
        List<String> actions = Stream.concat(
                        files.stream()
                                .filter(file -> !then.files().contains(file))
                                .map(file -> action("remove", file)),
                        then.files().stream()
                                .filter(file -> !files.contains(file))
                                .map(file -> action("add", file)))
                .toList();
        columns.clear();
        columns.addAll(then.columns());
        files.clear();
        files.addAll(then.files());
        return commit(Stream.concat(Stream.of(metadata()), actions.stream()));
    }

    /** No restore goes back before the latest version. */
    public void forgetEarlierVersions() {
        restorable.subList(0, restorable.size() - 1).clear();
    }

    public long setFeed(boolean isOn) {
        hasFeed = isOn;
        return commit(Stream.of(metadata()));
    }

    /** Writes a log checkpoint of the latest version. */
    public void checkpoint() {
        if (!Files.exists(TestCheckpoint.file(log, log.latestVersion(), "parquet"))) {
            TestCheckpoint.write(
                    log,
                    log.latestVersion(),
                    Stream.concat(
                                    Stream.of(protocol(), metadata()),
                                    files.stream().map(file -> action("add", file)))
                            .toArray(String[]::new));
        }
    }

    /** As log retention does, it leaves only the latest version. */
    public void cleanLog() throws IOException {
        checkpoint();
        for (long version = 0; version < log.latestVersion(); version++) {
            Files.deleteIfExists(log.file(version));
            Files.deleteIfExists(TestCheckpoint.file(log, version, "parquet"));
        }
        forgetEarlierVersions();
    }

    /** Drops the table, and creates an empty one in its place that will get some of the same keys. */
    public void replace() throws IOException {
        Files.move(root, root.resolveSibling("." + root.getFileName() + "-" + lives));
        log = new TestLog(root);
        restorable.clear();
        columns.clear();
        files.clear();
        nextKey /= 2;
        create();
    }

    private void create() {
        lives++;
        highestId = 0;
        for (String name : List.of("id", "region", "ssn", "note", "extra")) {
            columns.add(new Column(++highestId, name, name, highestId == KEY ? KEY_TYPES.get(0) : "string"));
        }
        commit(Stream.of(protocol(), metadata()));
    }

    private long commit(Stream<String> actions) {
        restorable.add(new State(List.copyOf(columns), List.copyOf(files)));
        return log.commit(actions);
    }

    private long rewrite(DataFile old, List<Map<Integer, String>> rows) {
        files.remove(old);
        List<String> actions = new ArrayList<>(List.of(action("remove", old)));
        if (!rows.isEmpty()) {
            actions.add(add(rows));
        }
        if (hasFeed) {
            List<Consumer<Group>> changes = new ArrayList<>();
            old.rows().stream()
                    .filter(row -> !rows.contains(row))
                    .forEach(row -> changes.add(change(row, hasKeyOf(row, rows) ? "update_preimage" : "delete")));
            rows.stream()
                    .filter(row -> !old.rows().contains(row))
                    .forEach(row -> changes.add(change(row, "update_postimage")));
            actions.add(action("cdc", write(changes, "optional binary _change_type (STRING);", List.of())));
        }
        return commit(actions.stream());
    }

    private static boolean hasKeyOf(Map<Integer, String> row, List<Map<Integer, String>> others) {
        return others.stream().anyMatch(other -> Objects.equals(other.get(KEY), row.get(KEY)));
    }

    private Map<Integer, String> row(int key) {
        Map<Integer, String> row = new HashMap<>();
        for (Column column : columns) {
            row.put(
                    column.id(),
                    switch (column.firstName()) {
                        case "id" -> String.valueOf(key);
                        case "NaN" -> "NaN";
                        case "region" -> random.nextInt(3) == 0 ? "us" : "eu";
                        default -> column.firstName() + "-" + random.nextInt(Integer.MAX_VALUE);
                    });
        }
        return row;
    }

    /** A rewrite loses the values of dropped columns, as Spark's does. */
    private String add(List<Map<Integer, String>> rows) {
        Set<Integer> ids = columns.stream().map(Column::id).collect(Collectors.toSet());
        List<Map<Integer, String>> written =
                rows.stream().<Map<Integer, String>>map(HashMap::new).toList();
        written.forEach(row -> row.keySet().retainAll(ids));
        DataFile file = write(written.stream().map(this::fill).toList(), "", written);
        files.add(file);
        return action("add", file);
    }

    private Consumer<Group> change(Map<Integer, String> row, String type) {
        return fill(row).andThen(group -> group.append("_change_type", type));
    }

    private Consumer<Group> fill(Map<Integer, String> row) {
        return group -> columns.forEach(column -> {
            String value = row.get(column.id());
            if (value != null && column.id() == KEY) {
                group.append("c" + KEY, Integer.parseInt(value));
            } else if ("NaN".equals(value)) {
                group.append("c" + column.id(), Double.NaN);
            } else if (value != null) {
                group.append("c" + column.id(), value);
            }
        });
    }

    private DataFile write(List<Consumer<Group>> groups, String moreFields, List<Map<Integer, String>> rows) {
        String path = "part-" + filesWritten++ + ".parquet";
        String fields = columns.stream()
                .map(column -> "optional %s c%d;"
                        .formatted(
                                column.id() == KEY ? "int32" : column.type().equals("double") ? "double" : "binary",
                                column.id()))
                .collect(joining());
        return new DataFile(
                path, TestParquet.write(root.resolve(path), fields + moreFields, settings -> {}, groups), rows);
    }

    private static String action(String name, DataFile file) {
        return TestLog.action(
                name,
                Map.of(
                        "path",
                        file.path(),
                        "partitionValues",
                        Map.of(),
                        "size",
                        file.size(),
                        "modificationTime",
                        0,
                        "dataChange",
                        !name.equals("cdc")));
    }

    private static String protocol() {
        return TestLog.protocolWith("columnMapping", "typeWidening");
    }

    private String metadata() {
        List<Map<String, Object>> fields = columns.stream()
                .map(column -> Map.<String, Object>of(
                        "name",
                        column.name(),
                        "type",
                        column.type(),
                        "nullable",
                        true,
                        "metadata",
                        Map.of(
                                "delta.columnMapping.id",
                                column.id(),
                                "delta.columnMapping.physicalName",
                                "c" + column.id())))
                .toList();
        return TestLog.action(
                "metaData",
                Map.of(
                        "id", root.getFileName() + "-" + lives,
                        "format", Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                                JsonMapper.shared().writeValueAsString(Map.of("type", "struct", "fields", fields)),
                        "partitionColumns", List.of(),
                        "configuration",
                                Map.of(
                                        "delta.enableChangeDataFeed",
                                        String.valueOf(hasFeed),
                                        "delta.columnMapping.mode",
                                        "name",
                                        "delta.columnMapping.maxColumnId",
                                        String.valueOf(highestId))));
    }
}

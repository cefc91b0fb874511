package io.deltafeed.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import tools.jackson.databind.json.JsonMapper;

/**
 * A table of {@link Person}s with column mapping, partitioned by region and keyed by id, which writes a seeded history.
 * A field is always given by its first name, which is that of its record component.
 */
public final class PeopleTable {
    private static final String STORED_FIELDS = """
            optional int64 p-id; optional int32 p-age; optional binary p-note (STRING); optional binary p-ssn (STRING);
            optional binary p-email (STRING);
            optional group p-home { optional binary p-street (STRING); optional binary p-city (STRING); }
            optional group p-contacts (LIST) { repeated group list { optional group element {
              optional binary p-phone (STRING); optional binary p-kind (STRING); } } }""";

    private record DataFile(Map<String, Object> action, List<Person> rows) {}

    private final TestLog log;
    private final Random random;
    private final Map<String, String> renamed = new HashMap<>();
    private final Set<String> absent = new HashSet<>();
    private final List<String> added = new ArrayList<>();
    private final List<DataFile> files = new ArrayList<>();
    private final List<Person> everWritten = new ArrayList<>();
    private long nextId;
    private int nextFile;

    /** Writes version 0, which has no rows. */
    public PeopleTable(Path root, long seed) {
        this.log = new TestLog(root);
        this.random = new Random(seed);
        log.commit(TestLog.protocolWith("columnMapping"), metadata());
    }

    public Path root() {
        return log.root();
    }

    public long latestVersion() {
        return log.latestVersion();
    }

    public List<Person> rows() {
        return files.stream().flatMap(file -> file.rows().stream()).toList();
    }

    /** Each row as it was in any version. */
    public List<Person> everWritten() {
        return everWritten;
    }

    /** What a field is called now. */
    public String nameOf(String field) {
        return renamed.getOrDefault(field, field);
    }

    public long rename(String field, String name) {
        renamed.put(field, name);
        return log.commit(metadata());
    }

    /** Adds a string column, which is null in every row. */
    public long addColumn(String name) {
        added.add(name);
        return log.commit(metadata());
    }

    /** Takes a field out of the schema, as the files go on holding it. Called again, it brings the field back. */
    public long toggle(String field) {
        if (!absent.remove(field)) {
            absent.add(field);
        }
        return log.commit(metadata());
    }

    public long append(int count) {
        return log.commit(
                write(Stream.generate(() -> person(nextId++)).limit(count).toList()));
    }

    /** Appends, or rewrites a file in which some rows are deleted, some updated and the others copied. */
    public long change() {
        if (files.isEmpty() || random.nextInt(3) == 0) {
            return append(1 + random.nextInt(30));
        }
        DataFile file = files.remove(random.nextInt(files.size()));
        List<Person> rewritten = file.rows().stream()
                .filter(row -> random.nextInt(4) > 0)
                .map(row -> random.nextBoolean() ? row : person(row.id()))
                .toList();
        return log.commit(Stream.concat(Stream.of(TestLog.action("remove", file.action())), write(rewritten)));
    }

    /** Deletes each data file that the latest version does not have. */
    public void vacuum() throws IOException {
        Set<Path> live = files.stream()
                .map(file -> root().resolve(String.valueOf(file.action().get("path"))))
                .collect(Collectors.toSet());
        try (Stream<Path> all = Files.walk(root())) {
            for (Path file : all.filter(found -> found.toString().endsWith(".parquet") && !live.contains(found))
                    .toList()) {
                Files.delete(file);
            }
        }
    }

    /** Updates every row. */
    public long rewriteAll() {
        List<Person> updated = rows().stream().map(row -> person(row.id())).toList();
        List<String> removes = files.stream()
                .map(file -> TestLog.action("remove", file.action()))
                .toList();
        files.clear();
        return log.commit(Stream.concat(removes.stream(), write(updated)));
    }

    private Person person(long id) {
        Person person = Person.random(id, everWritten.size(), random);
        everWritten.add(person);
        return person;
    }

    private Stream<String> write(List<Person> rows) {
        Map<String, List<Person>> byRegion = rows.stream()
                .collect(Collectors.groupingBy(
                        row -> Objects.toString(row.region(), ""), TreeMap::new, Collectors.toList()));
        List<String> actions = new ArrayList<>(List.of(TestLog.action("commitInfo", Map.of("operation", "WRITE"))));
        byRegion.forEach((region, people) -> {
            String path = "region=" + region + "/part-" + nextFile++ + ".parquet";
            long size = TestParquet.write(
                    root().resolve(path),
                    STORED_FIELDS,
                    settings -> settings.withPageRowCountLimit(2 + random.nextInt(20)),
                    people.stream().<Consumer<Group>>map(person -> person::fill).toList());
            String stats = JsonMapper.shared()
                    .writeValueAsString(Map.of(
                            "numRecords",
                            people.size(),
                            "minValues",
                            Map.of(
                                    "p-ssn",
                                    people.get(0).ssn(),
                                    "p-note",
                                    people.get(0).note())));
            Map<String, Object> action = Map.of(
                    "path",
                    path,
                    "partitionValues",
                    Map.of("p-region", region),
                    "size",
                    size,
                    "modificationTime",
                    0,
                    "dataChange",
                    true,
                    "stats",
                    stats);
            files.add(new DataFile(action, people));
            actions.add(TestLog.action("add", action));
        });
        return actions.stream();
    }

    private String metadata() {
        Map<String, ?> contacts = Map.of(
                "type",
                "array",
                "containsNull",
                true,
                "elementType",
                struct(Stream.of(field("phone", "string"), field("kind", "string"))));
        Stream<Map<String, ?>> columns = Stream.of(
                field("id", "long"),
                field("region", "string"),
                field("age", "integer"),
                field("note", "string"),
                field("ssn", "string"),
                field("email", "string"),
                field("home", struct(Stream.of(field("street", "string"), field("city", "string")))),
                field("contacts", contacts));
        Map<String, ?> schema =
                struct(Stream.concat(columns, added.stream().map(name -> column(name, "added-" + name, "string"))));
        return TestLog.action(
                "metaData",
                Map.of(
                        "id",
                        "people",
                        "format",
                        Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                        JsonMapper.shared().writeValueAsString(schema),
                        "partitionColumns",
                        List.of(nameOf("region")),
                        "configuration",
                        Map.of(
                                "delta.enableChangeDataFeed",
                                "true",
                                "delta.columnMapping.mode",
                                "name",
                                "delta.constraints.known",
                                "ssn <> '" + Person.markOf("ssn") + "'")));
    }

    private Map<String, ?> field(String field, Object type) {
        return column(nameOf(field), "p-" + field, type);
    }

    private static Map<String, ?> column(String name, String physicalName, Object type) {
        return Map.of(
                "name",
                name,
                "type",
                type,
                "nullable",
                true,
                "metadata",
                Map.of(
                        "delta.columnMapping.physicalName",
                        physicalName,
                        "delta.columnMapping.id",
                        physicalName.hashCode() & 0xFFFFFF));
    }

    private Map<String, ?> struct(Stream<Map<String, ?>> fields) {
        Set<String> absentNames = absent.stream().map(this::nameOf).collect(Collectors.toSet());
        return Map.of(
                "type",
                "struct",
                "fields",
                fields.filter(field -> !absentNames.contains(field.get("name"))).toList());
    }
}

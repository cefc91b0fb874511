package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.kafka.RecordLimit;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.Target;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A random table that is written beforehand, with the events that it must give. Many runs can share it. */
final class SimulatedRows {
    static final int LAST_VERSION = 10;
    static final int SMALL_RECORD_BYTES = 470;
    private static final TopicInfo SMALL_TOPIC = new TopicInfo(
            "small", "id", 1, List.of(), new RecordLimit(SMALL_RECORD_BYTES, SMALL_RECORD_BYTES, Set.of()));
    static final String PROGRESS = "progress";
    static final String REJECTS = "rejects";

    private static final String LAST = "\"snapshot\":\"last\"";
    private static final String NOT_LAST = "\"snapshot\":\"true\"";
    private static final String OUTDATED_KEY = "{\"note\":\"plain\"}";

    final TableConfig config;
    final TableConfig pausedConfig;
    private final TableFiles files;
    private final List<Checkpoint> checkpoints = new ArrayList<>();
    private final List<String> events = new ArrayList<>();
    private final List<Long> rejectedVersions = new ArrayList<>();
    private final List<String> olderKeys = new ArrayList<>();

    /** @param publish the YAML inside the braces of {@code publish} */
    SimulatedRows(Path root, long seed, String publish, boolean fromSnapshot) {
        RandomTable written = new RandomTable(root, seed);
        written.append(150);
        while (written.latestVersion() < LAST_VERSION) {
            written.change(60);
        }
        this.files = Rig.filesAt(root);
        this.config = configOf(root, publish);
        this.pausedConfig = configOf(root, "paused: true, " + publish);
        try (DeltaTables tables = new DeltaTables()) {
            PublishedTable table = new PublishedTable(config, tables.open(files), Optional.empty());
            DeltaTable deltaLog = table.deltaLog();
            long start = fromSnapshot ? 4 : 0;
            StreamPosition from =
                    fromSnapshot ? StreamPosition.snapshotOf(deltaLog, start) : StreamPosition.before(deltaLog, start);
            Origin origin = new Origin(0, start, from.snapshot());
            Target target = new Target("lines", "id", 0, "delta", "changes", 1);
            for (long version = start; version <= LAST_VERSION; version++) {
                Anchor at = Anchor.at(deltaLog, version);
                checkpoints.add(
                        new Checkpoint(version, null, at.tableId(), at.commit(), target, origin, origin, null, null));
            }
            List<RowEvent> undisturbed = RowStream.open(deltaLog, table.rowOptions(), from, LAST_VERSION)
                    .events()
                    .toList();
            requireGivesTable(undisturbed, written);
            for (RowEvent event : undisturbed) {
                if (rows().rejectsTopic().isPresent()
                        && !new RecordSizes(table).fit(null, event.value(), SMALL_TOPIC)) {
                    rejectedVersions.add(Json.MAPPER
                            .readTree(event.value())
                            .at("/source/version")
                            .asLong());
                    continue;
                }
                events.add(text(event.key(), event.value()));
                if (event.endsKey()) {
                    events.add(text(event.key(), null));
                }
            }
            if (fromSnapshot && !table.rows().keys().isEmpty()) {
                expectConvergence(undisturbed);
            }
        }
    }

    private static TableConfig configOf(Path root, String publish) {
        return Config.parse("""
                version: 1
                kafka: {bootstrap.servers: unused}
                shares: [{name: s, schemas: [{name: d, tables: [{name: %s, location: "%s", publish: {urls: location, %s}}]}]}]
                """.formatted(root.getFileName(), root, publish))
                .tables()
                .get(0);
    }

    /** The topic has a key in an outdated spelling, two that the snapshot writes again, and many that it lacks. */
    private void expectConvergence(List<RowEvent> undisturbed) {
        int last = IntStream.range(0, events.size())
                .filter(i -> events.get(i).contains(LAST))
                .findFirst()
                .orElseThrow();
        String ending = events.get(last).substring(events.get(last).lastIndexOf("\"source\""));
        Function<String, Stream<String>> deletion = key -> Stream.of(
                key + "{\"before\":" + key + ",\"after\":null,\"op\":\"d\"," + ending.replace(LAST, NOT_LAST),
                key + "tombstone");
        List<String> stale = IntStream.range(1_000_000, 1_003_000)
                .mapToObj(id -> "{\"id\":" + id + "}")
                .toList();
        List<String> deletions =
                new ArrayList<>(stale.stream().flatMap(deletion).toList());
        deletions.set(deletions.size() - 2, deletions.get(deletions.size() - 2).replace(NOT_LAST, LAST));
        events.set(last, events.get(last).replace(LAST, NOT_LAST));
        events.addAll(last + 1, deletions);
        events.addAll(0, deletion.apply(OUTDATED_KEY).toList());
        olderKeys.addAll(stale);
        olderKeys.addAll(List.of(
                OUTDATED_KEY,
                new String(undisturbed.get(0).key(), UTF_8),
                new String(undisturbed.get(last).key(), UTF_8)));
    }

    List<String> olderKeys() {
        return olderKeys;
    }

    String olderEvent() {
        return "{\"source\":{\"connector\":\"deltafeed\",\"table\":\"" + name() + "\",\"version\":0}}";
    }

    String topic() {
        return rows().topic();
    }

    RowsConfig rows() {
        return config.publish().orElseThrow().rows().orElseThrow();
    }

    /** The version of each event that is too large for a topic of {@link #SMALL_RECORD_BYTES}. */
    List<Long> rejectedVersions() {
        return rejectedVersions;
    }

    /** Without the time at which it was read. */
    static String text(byte[] key, byte[] event) {
        String value = event == null ? null : new String(event, UTF_8);
        return (key == null ? "" : new String(key, UTF_8))
                + (value == null
                        ? "tombstone"
                        : value.substring(0, value.lastIndexOf("\"ts_ms\"", value.lastIndexOf("\"source\"")))
                                + value.substring(value.lastIndexOf("\"source\"")));
    }

    String name() {
        return config.name().toString();
    }

    /** One for each version that is published. */
    List<Checkpoint> checkpoints() {
        return checkpoints;
    }

    List<String> events() {
        return events;
    }

    /** Storage with a hook before each listing and read, which is told whether that is of a data file. */
    TableFiles files(Consumer<Boolean> beforeCall) {
        return (TableFiles) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {TableFiles.class}, (proxy, method, args) -> {
                    if (method.getName().equals("list") || method.getName().equals("open")) {
                        beforeCall.accept(
                                args[0] instanceof Location file && file.name().endsWith(".parquet"));
                    }
                    try {
                        return method.invoke(files, args);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    /** The events that runs are compared with are held to what the writer knows. */
    private static void requireGivesTable(List<RowEvent> events, RandomTable written) {
        List<RandomRow> copy = new ArrayList<>();
        for (RowEvent event : events) {
            JsonNode value = Json.MAPPER.readTree(event.value());
            RandomRow before = RandomRow.parse(value.get("before").toString());
            assertThat(before == null || copy.remove(before)).isTrue();
            Optional.ofNullable(RandomRow.parse(value.get("after").toString())).ifPresent(copy::add);
        }
        assertThat(copy).containsExactlyInAnyOrderElementsOf(written.rows().values());
    }
}

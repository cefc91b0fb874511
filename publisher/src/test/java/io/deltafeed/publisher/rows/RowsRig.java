package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.log.Start;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.Mirror;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.RandomTable.Change;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the tests of row events add to a {@link Rig}. */
final class RowsRig implements AutoCloseable {
    static final List<String> ID = List.of("id");

    final Rig rig;
    private final Path folder;

    RowsRig(Path folder) {
        this(folder, new Rig(folder));
    }

    RowsRig(Path folder, Rig rig) {
        this.folder = folder;
        this.rig = rig;
    }

    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    /** A table keyed by id, with ten rows in version 1. */
    RandomTable create(String name, Object... rowsSettings) {
        RandomTable table = new RandomTable(folder.resolve(name), name.hashCode());
        table.append(10);
        configure(name, rowsSettings);
        return table;
    }

    /** Settings are given as key, value, key, value. */
    void configure(String name, Object... rowsSettings) {
        Map<Object, Object> rows = new HashMap<>(Map.of("keys", ID));
        for (int i = 0; i < rowsSettings.length; i += 2) {
            rows.put(rowsSettings[i], rowsSettings[i + 1]);
        }
        rig.publish(name, "rows", rows);
    }

    String topic(String name) {
        // A discovered table is not in the file, and has the default topic.
        return rig.config()
                .table("s.d." + name)
                .map(table -> table.publish().orElseThrow().rows().orElseThrow().topic())
                .orElse(rig.topic(name) + ".rows");
    }

    List<ConsumerRecord<String, String>> records(String name) {
        return rig.read(topic(name));
    }

    /** The topic's events by version and id. It also checks that a tombstone follows each delete, and nothing else. */
    List<Change> changes(String name) {
        List<Change> changes = new ArrayList<>();
        Map<String, JsonNode> last = new HashMap<>();
        for (ConsumerRecord<String, String> record : records(name)) {
            JsonNode before = last.remove(record.key());
            assertThat(record.value() == null)
                    .isEqualTo(before != null && before.get("after").isNull());
            if (record.value() != null) {
                JsonNode event = json(record.value());
                last.put(record.key(), event);
                changes.add(new Change(
                        event.at("/source/version").asLong(),
                        json(record.key()).get("id").asLong(),
                        RandomRow.parse(event.get("before").toString()),
                        RandomRow.parse(event.get("after").toString())));
            }
        }
        assertThat(last.values()).noneMatch(event -> event.get("after").isNull());
        changes.sort(Comparator.comparingLong(Change::version).thenComparingLong(Change::id));
        return changes;
    }

    static List<Change> changesOf(RandomTable table, long firstVersion) {
        return LongStream.rangeClosed(firstVersion, table.latestVersion())
                .mapToObj(table::changesAt)
                .flatMap(List::stream)
                .toList();
    }

    /** Waits for the latest version, and then expects each change once. */
    void awaitAll(Publisher running, RandomTable table, long firstVersion) {
        String name = table.root().getFileName().toString();
        awaitVersion(running, name, table.latestVersion());
        await().untilAsserted(() -> assertThat(changes(name)).isEqualTo(changesOf(table, firstVersion)));
    }

    void awaitVersion(Publisher running, String name, long version) {
        await().untilAsserted(() -> assertThat(status(running, name))
                .hasValueSatisfying(status -> assertThat(status)
                        .extracting(FeedStatus::version, FeedStatus::problem)
                        .as("%s", status)
                        .containsExactly(version, null)));
    }

    Problem awaitStop(Publisher running, String name, String words) {
        return await().until(
                        () -> status(running, name),
                        status -> status.filter(found -> found.state() == State.STOPPED)
                                .filter(found -> found.problem().message().contains(words))
                                .isPresent())
                .orElseThrow()
                .problem();
    }

    static Optional<FeedStatus> status(Publisher running, String name) {
        return running.statuses().stream()
                .filter(status -> status.id().equals(new FeedStatus.Id("s.d." + name, Part.ROWS)))
                .findFirst();
    }

    /** As {@code checkpoint move --only rows}; gives what it announced. */
    String move(String name, String to) {
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            Move move = new Move(name, Start.parse(to), Set.of(Part.ROWS));
            return String.join(" ", admin.prepare(move).apply());
        }
    }

    /** As {@code status}. */
    List<FeedStatus> storedStatuses() {
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            return admin.overview().tables();
        }
    }

    @Override
    public void close() {
        rig.close();
    }

    /** What compaction would leave: each key's last value, in whichever partition. */
    Map<String, JsonNode> compacted(String name) {
        Map<String, JsonNode> last = new HashMap<>();
        records(name)
                .forEach(record -> last.compute(
                        record.partition() + " " + record.key(),
                        (key, old) -> record.value() == null ? null : json(record.value())));
        return last;
    }

    /** The copy of a consumer that has read these topics, one after another. */
    Mirror mirrorOf(String... topics) {
        Mirror mirror = new Mirror();
        Stream.of(topics)
                .flatMap(topic -> rig.read(topic).stream())
                .forEach(record -> mirror.apply(record.key(), record.value()));
        return mirror;
    }

    void assertMirrors(String name, List<Map<String, String>> rows) {
        assertThat(mirrorOf(topic(name))).matches(mirror -> mirror.equalsTable(rows), name + " equals " + rows);
    }

    /** Each event's {@code op} in order, and a hyphen for each tombstone. */
    String operations(String name) {
        return records(name).stream()
                .map(record -> record.value() == null
                        ? "-"
                        : json(record.value()).findValue("op").asString())
                .collect(Collectors.joining());
    }

    /** The rows' status of each table, as {@code status} gives it. */
    Map<String, FeedStatus> storedRows() {
        return storedStatuses().stream()
                .filter(status -> status.part() == Part.ROWS)
                .collect(Collectors.toMap(status -> status.table().substring("s.d.".length()), status -> status));
    }

    /** As {@code check}. */
    String warnings() {
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            return admin.forecasts().toString();
        }
    }
}

package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.ShiftingTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each move that docs/stops.md offers on a table that has stopped so, after rows were deleted that the topic has
 * not heard of. The mirror must then equal the table. A move to a version may instead show a gap, whose remedy must do so.
 */
@Tag("slow")
class MirrorRemediesTest {
    private static final Pattern MOVE =
            Pattern.compile("(?m)^deltafeed checkpoint move orders --to (\\w+)( --only rows)?$");

    @TempDir
    Path folder;

    private RowsRig rows;
    private FakeRegistry registry;

    private interface Step {
        void on(Case table) throws Exception;
    }

    /** @param mend is what the manual asks for before the move */
    private record Fault(Step cause, Step mend) {
        Fault(Step cause) {
            this(cause, table -> {});
        }
    }

    private final Map<String, Fault> faults = Map.ofEntries(
            Map.entry("HISTORY_LOST", new Fault(table -> {
                table.data.change();
                table.data.change();
                table.data.cleanLog();
            })),
            Map.entry("TABLE_REPLACED", new Fault(table -> {
                table.data.replace();
                table.data.append(2);
            })),
            Map.entry("FEED_OFF", new Fault(table -> {
                table.data.setFeed(false);
                table.data.change();
                table.data.setFeed(true);
            })),
            Map.entry("COMMIT_MISSING", new Fault(table -> table.harmCommit(Files::delete))),
            Map.entry("LOG_CORRUPT", new Fault(table -> table.harmCommit(file -> Files.writeString(file, "{")))),
            Map.entry("FILE_MISSING", new Fault(table -> table.harmChangeFile(Files::delete))),
            Map.entry(
                    "FILE_CORRUPT",
                    new Fault(table ->
                            table.harmChangeFile(file -> Files.write(file, new byte[(int) Files.size(file)])))),
            Map.entry("PATH_OUTSIDE_TABLE", new Fault(table -> {
                Path commit = table.data.log().file(table.data.change());
                Files.writeString(commit, TestLog.cdc("../elsewhere.parquet"), StandardOpenOption.APPEND);
            })),
            Map.entry(
                    "DUPLICATE_KEY",
                    new Fault(
                            table -> {
                                table.data.repeatKey();
                                table.data.change();
                            },
                            table -> table.data.dropRepeatedKeys())),
            Map.entry(
                    "KEY_COLUMN_MISSING",
                    new Fault(
                            table -> {
                                table.data.rename("id", "number");
                                table.data.change();
                            },
                            table -> table.settings.put("keys", List.of("number")))),
            Map.entry(
                    "FORMAT_CANNOT_CARRY",
                    new Fault(
                            table -> {
                                if (table.parts.contains(Part.LINES)) {
                                    table.publish.putAll(Map.of("lines", true, "format", "parquet"));
                                } else {
                                    table.data.addNanColumn("ratio");
                                    table.data.append(1);
                                }
                                table.data.change();
                            },
                            table -> {
                                table.publish.put("format", "delta");
                                table.settings.put(
                                        "format", table.parts.contains(Part.LINES) ? "connect-json" : "json");
                            })),
            Map.entry(
                    "SCHEMA_REFUSED",
                    new Fault(
                            table -> {
                                IntStream.range(0, 3).forEach(i -> table.data.widenKey());
                                table.data.change();
                            },
                            table -> table.settings.put("topic", table.name + ".new"))),
            Map.entry("CHECKPOINT_CORRUPT", new Fault(table -> {
                table.data.change();
                table.restartsAt = 2;
                write(rows.rig.name + ".checkpoints", table, "garbage");
            })));

    /** The manual has the moves for these in a table, and not as commands. */
    private Map<String, List<Step>> unsafePositions() {
        String cursors = new RowTopics(rows.rig.name, 1).cursors();
        return Map.of(
                "current", List.of(table -> table.publish.put("topic", table.name + ".lines")),
                "13", List.of(table -> table.entry.put("startVersion", table.data.append(1))),
                "snapshot",
                        List.of(
                                table -> table.settings.put("keys", List.of("id", "region")),
                                table -> table.settings.put("format", "json"),
                                table -> table.settings.put("envelope", "flat"),
                                table -> table.settings.put("topic", table.name + ".new"),
                                table -> write(cursors, table, null),
                                table -> {
                                    try (Admin admin = rows.rig.admin()) {
                                        admin.deleteTopics(List.of(table.firstTopic))
                                                .all()
                                                .get();
                                    }
                                }));
    }

    private void write(String topic, Case table, String value) throws Exception {
        try (var producer = new KafkaProducer<>(rows.rig.kafka, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "s.d." + table.name, value))
                    .get();
        }
    }

    @TestFactory
    @Timeout(600)
    Stream<DynamicTest> eachMoveEndsWithARightMirror() throws Exception {
        List<Case> cases = new ArrayList<>();
        registry = new FakeRegistry(null);
        rows = new RowsRig(folder);
        rows.rig.top.put("schemaRegistry", Map.of("url", registry.url()));
        for (String section : Files.readString(Path.of("../docs/stops.md")).split("\n### ", -1)) {
            String code = section.lines().findFirst().orElseThrow();
            MOVE.matcher(section)
                    .results()
                    .forEach(move -> cases.add(
                            new Case(code, faults.get(code), cases.size(), move.group(1), move.group(2) != null)));
        }
        assertThat(cases).extracting(each -> each.code).hasSameElementsAs(faults.keySet());
        unsafePositions()
                .forEach((to, causes) -> causes.forEach(cause -> cases.add(new Case(
                        "POSITION_UNSAFE",
                        new Fault(table -> {
                            table.data.change();
                            cause.on(table);
                        }),
                        cases.size(),
                        to,
                        to.equals("snapshot")))));
        assertThat(rows.rig.once()).isEmpty();

        for (Case each : cases) {
            each.fault.cause().on(each);
        }
        List<FeedStatus> stopped = rows.rig.once();
        for (Case each : cases) {
            assertThat(stopped)
                    .as(each.name)
                    .anyMatch(status -> status.table().equals("s.d." + each.name)
                            && status.problem().code().equals(each.code));
            each.fault.mend().on(each);
            each.move();
        }
        assertThat(rows.rig.once()).isEmpty();

        Map<String, FeedStatus> statuses = rows.storedRows();
        for (Case each : cases) {
            Gap gap = statuses.get(each.name).gap();
            assertThat(gap != null)
                    .as("%s: %s", each.name, gap)
                    .isEqualTo(each.to.equals("13") && each.restartsAt == 3);
            if (gap != null) {
                assertThat(gap.message()).contains("checkpoint move s.d." + each.name + " --to snapshot --only rows");
                rows.move(each.name, "snapshot");
            }
        }
        assertThat(rows.rig.once()).isEmpty();
        assertThat(rows.storedRows().values()).allMatch(FeedStatus::whole);
        return cases.stream().map(each -> DynamicTest.dynamicTest(each.name + " to " + each.to, each::assertMirrored));
    }

    @AfterEach
    void stop() {
        rows.close();
        registry.close();
    }

    private interface FileStep {
        void on(Path file) throws IOException;
    }

    /** A table that is published up to version 1, and one move for it. */
    private final class Case {
        final String code;
        final Fault fault;
        final String name;
        final String to;
        final Set<Part> parts;
        final ShiftingTable data;
        final Map<String, Object> settings = new HashMap<>(Map.of("keys", RowsRig.ID));
        final Map<String, Object> publish = new HashMap<>(Map.of("urls", "location", "rows", settings));
        final Map<String, Object> entry;
        final String firstTopic;

        /** What the manual's version 13 stands for. */
        long restartsAt = 3;

        Case(String code, Fault fault, int index, String to, boolean onlyRows) {
            this.code = code;
            this.fault = fault;
            this.name = code.toLowerCase(Locale.ROOT) + "-" + index;
            this.to = to;
            this.parts = onlyRows ? Set.of(Part.ROWS) : Set.of(Part.values());
            this.data = new ShiftingTable(folder.resolve(name), index, true);
            data.append(6);
            settings.put("format", code.equals("SCHEMA_REFUSED") ? "avro" : "connect-json");
            publish.put("lines", !code.equals("FORMAT_CANNOT_CARRY"));
            this.entry = rows.rig.publish(name);
            entry.put("publish", publish);
            this.firstTopic = rows.topic(name);
        }

        void harmCommit(FileStep harm) throws IOException {
            long version = data.change();
            data.change();
            data.checkpoint();
            harm.on(data.log().file(version));
        }

        void harmChangeFile(FileStep harm) throws IOException {
            List<String> actions = Files.readAllLines(data.log().file(data.change()));
            harm.on(data.root()
                    .resolve(RowsRig.json(actions.get(actions.size() - 1))
                            .at("/cdc/path")
                            .asString()));
        }

        void move() {
            try (PublisherAdmin admin = new PublisherAdmin(rows.rig.config())) {
                Optional<Start> start = Start.parse(to.equals("13") ? String.valueOf(restartsAt) : to);
                admin.prepare(new Move(name, start, parts)).apply();
            }
        }

        void assertMirrored() {
            assertThat(rows.mirrorOf(
                            Stream.of(firstTopic, rows.topic(name)).distinct().toArray(String[]::new)))
                    .matches(
                            mirror -> mirror.equalsTable(data.rows()),
                            data.rows().toString());
        }
    }
}

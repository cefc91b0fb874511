package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.Mirror;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/**
 * Follows docs/taking-over-from-spark.md from each place at which real Spark jobs could have stopped. The script {@code
 * spark-jobs/record.py} recorded them.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The guide's commands are for a POSIX shell")
class SparkTakeoverTest {
    private static final String PAGE = "taking-over-from-spark.md";
    private static final Guide FINDING = Guide.section(PAGE, "1. Find the version");
    private static final String SNAPSHOT = "snapshot";

    private static final Job SKIPPING = new Job("orders-appends", "orders", "1");
    private static final Job FEED = new Job("orders-feed", "orders", "1");
    private static final List<Job> JOBS = List.of(
            FEED,
            SKIPPING,
            new Job("orders-feed-snapshot", "orders", SNAPSHOT),
            new Job("visits-snapshot", "visits", SNAPSHOT));

    private static final List<Stop> STOPS = new ArrayList<>();
    private static final Map<String, List<String>> PUBLISHED = new HashMap<>();

    @TempDir
    static Path folder;

    @AutoClose
    static EmbeddedBroker broker;

    private static String checked;
    private static List<FeedStatus> statuses;

    /** @param start its {@code startingVersion}, or {@code snapshot} if it had none */
    record Job(String name, String table, String start) {
        Path path(String part) {
            return folder.resolve("jobs").resolve(name).resolve(part);
        }

        int batches() {
            return path("batches").toFile().list().length;
        }

        List<String> delivered(int firstBatch, int endBatch) {
            return IntStream.range(firstBatch, endBatch)
                    .mapToObj(batch -> linesOf(path("batches/" + batch)))
                    .flatMap(List::stream)
                    .toList();
        }
    }

    /**
     * @param committed how many batches have a file in {@code commits}
     * @param offset what the guide's command prints, unless it fails
     */
    record Stop(Job job, int committed, Optional<JsonNode> offset) {
        static Stop of(Job job, int committed) {
            Path checkpoint = job.path("stops/" + (committed == job.batches() ? "end" : committed) + "/checkpoint");
            String command = FINDING.block("sh");
            try (DeltafeedProcess shell = DeltafeedProcess.in(checkpoint).startProgram(List.of("sh", "-c", command))) {
                Result result = shell.awaitExit();
                return new Stop(
                        job,
                        committed,
                        Optional.of(result.out())
                                .filter(out -> result.status() == 0)
                                .map(Json.MAPPER::readTree));
            }
        }

        boolean isInsideAVersion() {
            return offset.filter(at -> at.required("index").asLong() != -1).isPresent();
        }

        /** What the guide's table says for this stop. */
        String from() {
            String seen = offset.isEmpty()
                    ? "An error"
                    : offset.get().required("isStartingVersion").asBoolean()
                            ? "\"isStartingVersion\":true"
                            : isInsideAVersion() ? "Another `index`" : "\"index\":-1";
            return switch (FINDING.lastCellOfRow(seen)) {
                case "`snapshot`" -> SNAPSHOT;
                case "`reservoirVersion`" ->
                    offset.orElseThrow().required("reservoirVersion").asString();
                case "The job's `startingVersion`, or else `snapshot`" -> job.start();
                default -> throw new AssertionError("The guide has a new rule for " + seen);
            };
        }

        /** Stops that lead to the same settings share one published table. */
        String published() {
            return job.table() + "-" + from();
        }
    }

    @BeforeAll
    static void followTheGuide() {
        Archives.unpack(SparkTakeoverTest.class.getResourceAsStream("/spark-jobs/jobs.tar.gz"), folder);
        JOBS.forEach(job -> IntStream.rangeClosed(0, job.batches()).forEach(batch -> STOPS.add(Stop.of(job, batch))));
        Guide publishing = Guide.section(PAGE, "2. Publish from there");
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        try (Deployment deployment = new Deployment(folder, broker)) {
            for (Stop stop : STOPS) {
                if (PUBLISHED.putIfAbsent(stop.published(), new ArrayList<>()) == null) {
                    Map<String, Map<String, Object>> settings = new Yaml()
                            .load(publishing.replace("42", stop.from()).block("yaml"));
                    deployment.add(
                            stop.published(),
                            folder.resolve("tables/" + stop.job().table()),
                            settings.get("publish"));
                }
            }
            Path file = deployment.save("");
            checked = succeed(publishing.commands().get(0), "--config", file.toString());
            succeed(publishing.commands().get(1), "--config", file.toString(), "--once");
            PUBLISHED.forEach((name, events) ->
                    deployment.read(deployment.rowsTopic(name), record -> events.add(record.value())));
            statuses = deployment.admin().overview().tables();
        }
    }

    @ParameterizedTest
    @FieldSource("STOPS")
    void nothingIsSkippedAndOnlyWhatTheGuideNamesRepeats(Stop stop) {
        Job job = stop.job();
        List<String> events = PUBLISHED.get(stop.published());
        if (stop.from().equals(SNAPSHOT)) {
            assertThat(copyOf(events).equalsTable(rowsOf(job.table()))).isTrue();
            return;
        }
        List<Change> committed = changesOf(job.delivered(0, stop.committed()));
        List<Change> published = changesOf(events);
        List<Change> all = changesOf(linesOf(folder.resolve("tables/" + job.table() + ".changes")));
        // The job that skips updates and deletes owes its consumers only the inserts.
        List<Change> owed = all.stream()
                .filter(change -> !job.equals(SKIPPING) || change.type().equals("insert"))
                .toList();

        assertThat(Stream.concat(committed.stream(), published.stream())).containsAll(owed);
        assertThat(published).doesNotHaveDuplicates().isSubsetOf(all);
        assertThat(events)
                .filteredOn(event -> committed.contains(Change.of(event)))
                .extracting(event ->
                        Json.MAPPER.readTree(event).required("_commit_version").asString())
                .allMatch(version -> stop.isInsideAVersion() && version.equals(stop.from()));
    }

    @Test
    void theRecordingsHaveEachCaseOfTheGuide() {
        assertThat(STOPS).allMatch(stop -> stop.offset().isEmpty() == (stop.committed() == 0));
        assertThat(STOPS).as("batch 10, which must sort after batch 9").anyMatch(stop -> stop.committed() > 10);
        assertThat(STOPS.stream().flatMap(stop -> stop.offset().stream()))
                .anyMatch(at -> at.required("isStartingVersion").asBoolean())
                .filteredOn(at -> !at.required("isStartingVersion").asBoolean())
                .extracting(at -> at.required("index").asInt())
                .contains(-1, 0, 1);
    }

    @ParameterizedTest
    @FieldSource("JOBS")
    void aJobThatHasCaughtUpRepeatsNothing(Job job) {
        Stop end = Stop.of(job, job.batches());

        assertThat(Collections.disjoint(
                        changesOf(job.delivered(0, job.batches())), changesOf(PUBLISHED.get(end.published()))))
                .isTrue();
        assertThat(folder.resolve("tables/" + job.table() + ".id"))
                .hasContent(end.offset().orElseThrow().required("reservoirId").asString());
    }

    @Test
    void onlyTheJobThatSkippedCommitsLeavesAWrongCopy() {
        for (Job job : JOBS) {
            List<String> events = new ArrayList<>(job.delivered(0, job.batches()));
            events.addAll(PUBLISHED.get(Stop.of(job, job.batches()).published()));

            assertThat(copyOf(events).equalsTable(rowsOf(job.table())))
                    .as(job.name())
                    .isEqualTo(!job.equals(SKIPPING));
        }
    }

    @Test
    void theRecordsDifferAsTheGuideSays() {
        String spark = FEED.delivered(0, 1).get(0);
        String ours = PUBLISHED.get("orders-1").stream()
                .filter(event -> Change.of(event).equals(Change.of(spark)))
                .findFirst()
                .orElseThrow();

        assertThat(spark).doesNotContain("note").containsPattern("\"price\":\\d+\\.50,.*\\.\\d{3}Z");
        assertThat(ours).contains("\"note\":null").containsPattern("\"price\":\"\\d+\\.50\",.*\\.\\d{6}Z");
        assertThat(changesOf(PUBLISHED.get("orders-1")))
                .containsExactlyInAnyOrderElementsOf(changesOf(linesOf(folder.resolve("tables/orders.changes"))));
    }

    @Test
    void aLateStartIsNotWholeAndASnapshotIs() {
        Map<String, FeedStatus> rows = new HashMap<>();
        statuses.stream()
                .filter(status -> status.part() == Part.ROWS)
                .forEach(status -> rows.put(status.table(), status));

        assertThat(Guide.section(PAGE, "The table is \"not whole\"").text())
                .contains("`" + rows.get("s.d.orders-7").gap().code() + "`");
        assertThat(rows.get("s.d.orders-snapshot").whole()).isTrue();
        assertThat(checked).containsPattern("warn  s.d.orders-7.* not be whole").doesNotContain("s.d.orders-snapshot");
    }

    /** No two changes of the recorded tables are equal. Spark's snapshots and plain rows count as inserts. */
    record Change(String type, Map<String, String> row) {
        static Change of(String event) {
            Map<String, String> row = Mirror.rowOf(Json.MAPPER.readTree(event));
            String type = row.getOrDefault("_change_type", "insert");
            row.keySet().removeIf(column -> column.startsWith("_"));
            return new Change(type, row);
        }
    }

    private static List<Change> changesOf(List<String> events) {
        return events.stream().map(Change::of).toList();
    }

    private static Mirror copyOf(List<String> events) {
        Mirror copy = new Mirror();
        for (String event : events) {
            // A job without the change feed delivers rows that have no type.
            copy.apply(
                    null,
                    event.contains("_change_type") ? event : "{\"_change_type\":\"insert\"," + event.substring(1));
        }
        return copy;
    }

    private static List<Map<String, String>> rowsOf(String table) {
        return changesOf(linesOf(folder.resolve("tables/" + table + ".rows"))).stream()
                .map(Change::row)
                .toList();
    }

    private static List<String> linesOf(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String succeed(String[] command, String... more) {
        Result result =
                Commands.run(Stream.concat(Stream.of(command), Stream.of(more)).toArray());
        assertThat(result.status()).as(result.toString()).isZero();
        return result.out();
    }
}

package io.deltafeed.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ShiftingTable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"1, id, earliest, changes", "2, id, 3, files", "5, id, snapshot, auto", "4, '', earliest, changes"})
    void aTaskThatStopsAfterEachRecordSendsWhatOneThatNeverStopsSends(
            long seed, String keys, String from, String feed) {
        RandomTable table = new RandomTable(folder, seed);
        table.append(12);
        IntStream.range(0, 10).forEach(i -> table.change(3));
        long latest = table.append(6);
        String[] properties = {"keys=" + keys, "from=" + from, "feed=" + feed};

        try (FakeWorker steady = FakeWorker.of(folder, properties).runTo(latest);
                FakeWorker stumbling = FakeWorker.of(folder, properties)) {
            steady.close();
            for (int i = 1; i <= steady.events.size(); i++) {
                int count = i;
                stumbling.restart().runUntil(() -> stumbling.events.size() == count);
            }

            assertThat(stumbling.events).hasSizeGreaterThan(5).isEqualTo(steady.events);
            assertThat(stumbling.offsets).isEqualTo(steady.offsets);
            assertThat(steady.events.stream().anyMatch(sent -> sent.value() == null))
                    .isEqualTo(seed <= 2);
        }
    }

    @Test
    void theLastEventOfAVersionSaysThatItIsComplete() {
        RandomTable table = new RandomTable(folder, 1);
        table.append(2);

        try (FakeWorker worker = FakeWorker.of(folder, "keys=id", "table=orders")) {
            worker.runUntil(() -> worker.events.size() == 1);
            assertThat(worker.offsets.get(Map.of("topic", "rows")))
                    .containsEntry("version", 1)
                    .containsEntry("complete", false);
            worker.runUntil(() -> worker.events.size() == 2);

            assertThat(worker.offsets.get(Map.of("topic", "rows")))
                    .containsAllEntriesOf(Map.of("format", 1, "version", 1, "complete", true, "tableId", "random-1"))
                    .containsEntry("form", "lake.default.orders, envelope=debezium, timestamps=micros, nested=native")
                    .allSatisfy((name, value) ->
                            assertThat(value).isInstanceOfAny(String.class, Number.class, Boolean.class));
            assertThat(worker.heartbeats).isEmpty();
        }
    }

    @Test
    void aVersionWithoutEventsMovesTheOffsetByAHeartbeat() {
        ShiftingTable table = new ShiftingTable(folder, 1, true);

        try (FakeWorker worker = FakeWorker.of(folder, "keys=id").runTo(table.append(2))) {
            worker.runTo(table.addColumn("more"));

            assertThat(worker.events).hasSize(2);
            assertThat(worker.heartbeats)
                    .singleElement()
                    .satisfies(beat -> assertThat(beat.key()).contains("\"payload\":{\"id\":\"lake.default."));
        }
    }

    @Test
    void theLatestVersionIsLookedUpOnlyOnce() {
        RandomTable table = new RandomTable(folder, 1);

        try (FakeWorker worker = FakeWorker.of(folder, "from=latest")) {
            worker.runTo(table.append(5)).close();
            worker.runTo(table.append(3));

            assertThat(worker.events).hasSize(3);
        }
    }

    @Test
    void aSnapshotWaitsUntilItsVersionIsStored() {
        ShiftingTable table = new ShiftingTable(folder, 1, true);
        table.append(6);

        try (FakeWorker worker = FakeWorker.of(folder, "keys=id", "from=snapshot")) {
            worker.storesOffsets = false;
            worker.runUntil(() -> !worker.heartbeats.isEmpty());
            IntStream.range(0, 4).forEach(i -> worker.step());
            assertThat(worker.events).isEmpty();

            worker.storesOffsets = true;
            worker.runUntil(() -> !worker.offsets.isEmpty());
            worker.storesOffsets = false;
            worker.runUntil(() -> worker.events.size() == 6).close();
            worker.storesOffsets = true;
            worker.runTo(table.change());

            assertThat(worker.mirror("rows").equalsTable(table.rows()))
                    .as("%s", worker.mirror("rows"))
                    .isTrue();
        }
    }

    @Test
    void aTransformThatDropsTheHeartbeatOfAStartFailsTheTask() {
        new RandomTable(folder, 1);

        try (FakeWorker worker = FakeWorker.of(folder, "from=latest")) {
            worker.dropsHeartbeats = true;

            assertThat(worker.runUntilFailure()).contains("A transform drops the records for deltafeed.heartbeats");
        }
    }

    @Test
    void anOperatorSetsAVersionASnapshotOrAnEarlierOffset() {
        RandomTable table = new RandomTable(folder, 1);

        try (FakeWorker worker = FakeWorker.of(folder, "keys=id").runTo(table.append(1))) {
            String atFirst = Json.MAPPER.writeValueAsString(worker.offsets.get(Map.of("topic", "rows")));
            table.append(2);
            worker.runTo(table.append(4));

            Map.of("{\"from\": 3}", 4, "{\"from\": \"snapshot\"}", 7, atFirst, 6)
                    .forEach((offset, count) -> {
                        worker.alter(patch("{\"topic\": \"rows\"}", offset));
                        worker.events.clear();
                        assertThat(worker.runTo(3).events).as(offset).hasSize(count);
                    });
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"topic": "rows"}  | {"from": 9}          | Version 9 is after the latest version, 1
            {"topic": "rows"}  | {"from": "soon"}     | An offset is {"from": VERSION}
            {"topic": "rows"}  | {"version": 1}       | An offset is {"from": VERSION}
            {"topic": "rows"}  | {}                   | An offset is {"from": VERSION}
            {"topic": "rows"}  | {"format": 2}        | needs a later release
            {"table": "other"} | {"from": 1}          | One that it has is {"topic":"rows"}
            {"topic": "rows"}  | {"format": 1, "version": 1, "complete": true, "tableId": "another"} | TABLE_REPLACED
            {"topic": "rows"}  | {"format": 1, "version": 0, "complete": true, "tableId": "random-1", "group": 1} | An offset is
            """)
    void aWrongOffsetIsRefused(String partition, String offset, String message) {
        new RandomTable(folder, 1).append(1);

        assertThatExceptionOfType(ConnectException.class)
                .isThrownBy(() -> FakeWorker.of(folder).alter(patch(partition, offset)))
                .withMessageContaining(message);
    }

    @Test
    void anOffsetCanBeRemovedEvenIfTheTableIsGone() {
        Map<Map<String, ?>, Map<String, ?>> removal = Collections.singletonMap(Map.of("table", "gone"), null);

        assertThat(new DeltaSourceConnector().alterOffsets(FakeWorker.of(folder).properties, removal))
                .isTrue();
    }

    private static String patch(String partition, String offset) {
        return "{\"offsets\": [{\"partition\": " + partition + ", \"offset\": " + offset + "}]}";
    }
}

package io.deltafeed.log;

import static io.deltafeed.testkit.TestLog.add;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A log checkpoint only repeats what the commits say, so one that its writer did not finish is passed over. */
class UnfinishedCheckpointTest {
    private static final String METADATA = TestLog.metadata("t", TestLog.FEED_ON);
    private static final List<String> AT_VERSION_2 = List.of(TestLog.protocol(), METADATA, add("a"), add("b"));

    @TempDir
    Path folder;

    @AutoClose
    final DeltaTables tables = new DeltaTables();

    @AutoClose
    final LogLines logged = new LogLines();

    private TestLog log;
    private DeltaTable table;

    enum Damage {
        EMPTY,
        CUT,
        CUT_JSON,
        WITHOUT_METADATA,
        ONE_PART_OF_TWO,
        SECOND_PART_EMPTY,
        WITHOUT_ITS_SIDECAR;

        void write(TestLog log, long version) throws IOException {
            Path single = TestCheckpoint.file(log, version, "parquet");
            Path json = TestCheckpoint.file(log, version, "80a083e8-7026-4e79-81be-64bd76c43a11.json");
            Path firstPart = TestCheckpoint.file(log, version, "0000000001.0000000002.parquet");
            String state = TestLog.protocol() + "\n" + METADATA + "\n";
            switch (this) {
                case EMPTY -> Files.createFile(single);
                case CUT -> cut(TestCheckpoint.write(single, "", AT_VERSION_2));
                case CUT_JSON -> Files.writeString(json, state + add("a").substring(0, 30));
                case WITHOUT_METADATA -> TestCheckpoint.write(single, "", List.of(TestLog.protocol(), add("a")));
                case ONE_PART_OF_TWO -> TestCheckpoint.write(firstPart, "", AT_VERSION_2.subList(0, 3));
                case SECOND_PART_EMPTY -> {
                    ONE_PART_OF_TWO.write(log, version);
                    Files.createFile(TestCheckpoint.file(log, version, "0000000002.0000000002.parquet"));
                }
                case WITHOUT_ITS_SIDECAR ->
                    Files.writeString(
                            json,
                            state
                                    + "{\"sidecar\":{\"path\":\"s.parquet\",\"sizeInBytes\":900,\"modificationTime\":1}}");
            }
        }
    }

    @BeforeEach
    void writeThreeCommits() {
        log = TestLog.create(folder.resolve("t"));
        Stream.of("a", "b", "c").forEach(path -> log.commit(add(path)));
        table = tables.open(LocalTables.at(log.root()));
    }

    @ParameterizedTest
    @EnumSource
    void theCommitsStandInForItWithOneWarning(Damage damage) throws IOException {
        damage.write(log, 2);

        assertThat(table.stateAt(3).metadata().recordsChanges()).isTrue();
        assertThat(paths(table.snapshot(2))).containsExactlyInAnyOrder("a", "b");
        assertThat(paths(table.snapshot(table.snapshot(3).pin()))).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(logged.containing("checkpoint of version 2")).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void anEarlierCheckpointStandsInForIt(Damage damage) throws IOException {
        Path earlier = TestCheckpoint.write(log, 1, TestLog.protocol(), METADATA, add("a"));
        Files.delete(log.file(0));
        damage.write(log, 2);

        assertThat(table.snapshot(3).pin().checkpoint())
                .isEqualTo(earlier.getFileName().toString());
        assertThat(paths(table.snapshot(3))).containsExactlyInAnyOrder("a", "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void afterTheLastCommitItIsNoVersion(Damage damage) throws IOException {
        damage.write(log, 4);
        Files.writeString(log.file(0).resolveSibling("_last_checkpoint"), "{\"version\":4}");

        assertThat(table.latestVersion()).isEqualTo(3);
        assertThat(log.commit(add("d"))).isEqualTo(table.latestVersion());
    }

    @ParameterizedTest
    @EnumSource
    void historyDoesNotBeginAtIt(Damage damage) throws IOException {
        Files.delete(log.file(0));
        damage.write(log, 1);
        TestCheckpoint.write(log, 3, TestLog.protocol(), METADATA, add("a"), add("b"), add("c"));

        assertThat(table.earliestVersion()).isEqualTo(3);
    }

    @Test
    void anotherCheckpointOfTheSameVersionStandsInForIt() throws IOException {
        Files.delete(log.file(0));
        Damage.SECOND_PART_EMPTY.write(log, 2);
        TestCheckpoint.write(log, 2, AT_VERSION_2.toArray(String[]::new));

        assertThat(paths(table.snapshot(3))).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void withNothingToStandInForItItIsNamedUntilItIsRestored() throws IOException {
        Files.delete(log.file(0));
        Damage.CUT.write(log, 2);

        assertThatThrownBy(() -> table.snapshot(3))
                .hasMessageContainingAll("checkpoint of version 2", "truncated")
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LOG_CORRUPT));

        Files.delete(TestCheckpoint.file(log, 2, "parquet"));
        TestCheckpoint.write(log, 2, AT_VERSION_2.toArray(String[]::new));
        assertThat(paths(table.snapshot(3))).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void aCutSidecarOfSparksIsPassedOver() throws IOException {
        Path root = Corpus.unpack("v2-checkpoint", folder);
        List<String> whole = paths(tables.open(LocalTables.at(Corpus.unpack("v2-checkpoint", folder.resolve("whole"))))
                .snapshot(7));
        try (Stream<Path> sidecars = Files.list(root.resolve("_delta_log/_sidecars"))) {
            cut(sidecars.filter(file -> file.getFileName().toString().matches("0+6\\..*parquet"))
                    .findFirst()
                    .orElseThrow());
        }

        assertThat(paths(tables.open(LocalTables.at(root)).snapshot(7))).containsExactlyInAnyOrderElementsOf(whole);
    }

    private static List<String> paths(Snapshot snapshot) {
        return snapshot.files().map(FileAction::path).toList();
    }

    private static void cut(Path file) throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
    }
}

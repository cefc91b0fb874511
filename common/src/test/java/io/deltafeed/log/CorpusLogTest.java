package io.deltafeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Json;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The reader against Spark's answers. */
class CorpusLogTest {
    private static final String CORPUS = "io.deltafeed.testkit.Corpus#names";
    private static final DeltaTables TABLES = new DeltaTables();

    @TempDir
    Path folder;

    @AfterAll
    static void close() {
        TABLES.close();
    }

    private DeltaTable open(String name) {
        return TABLES.open(LocalTables.at(Corpus.unpack(name, folder)));
    }

    @ParameterizedTest
    @MethodSource(CORPUS)
    void knowsTheVersionsAndWhereTheFeedIsOn(String name) {
        DeltaTable table = open(name);
        JsonNode answers = Corpus.answers(name);

        assertThat(table.latestVersion()).isEqualTo(answers.get("latestVersion").asLong());
        assertThat(table.earliestVersion())
                .isEqualTo(answers.at("/commits/0/version").asLong());
        for (JsonNode commit : answers.get("commits")) {
            if (commit.get("cdfReadable").asBoolean()) {
                assertThat(table.stateAt(commit.get("version").asLong())
                                .metadata()
                                .recordsChanges())
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @MethodSource(CORPUS)
    void datesACommitAsSparkDoesWhateverTheRange(String name) {
        DeltaTable table = open(name);
        List<Commit> all =
                table.commits(table.earliestVersion(), table.latestVersion()).toList();

        for (Commit commit : all) {
            JsonNode answer = Corpus.answers(name).get("commits").get(all.indexOf(commit));
            JsonNode expected = answer.has("singleReadTimestampMs")
                    ? answer.get("singleReadTimestampMs")
                    : answer.get("timestampMs");
            assertThat(table.commit(commit.version()).timestampMillis()).isEqualTo(commit.timestampMillis());
            if (!expected.isNull()) {
                assertThat(commit.timestampMillis())
                        .as("version %d", commit.version())
                        .isEqualTo(expected.asLong());
            }
        }
    }

    @ParameterizedTest
    @MethodSource(CORPUS)
    void looksTimesUpByTheTimesThatItReports(String name) {
        DeltaTable table = open(name);
        List<Commit> all =
                table.commits(table.earliestVersion(), table.latestVersion()).toList();

        for (Commit commit : all) {
            long time = commit.timestampMillis();
            long first = all.stream()
                    .filter(c -> c.timestampMillis() >= time)
                    .mapToLong(Commit::version)
                    .min()
                    .orElseThrow();
            long last = all.stream()
                    .filter(c -> c.timestampMillis() <= time)
                    .mapToLong(Commit::version)
                    .max()
                    .orElseThrow();
            assertThat(table.firstVersionAtOrAfter(Instant.ofEpochMilli(time))).hasValue(first);
            assertThat(table.lastVersionAtOrBefore(Instant.ofEpochMilli(time).plusNanos(1)))
                    .hasValue(last);
        }
    }

    @ParameterizedTest
    @MethodSource(CORPUS)
    void snapshotHoldsAsManyRowsAsSparkReads(String name) {
        DeltaTable table = open(name);

        List<AddFile> files = table.snapshot(table.latestVersion()).files().toList();

        long rows = files.stream()
                .mapToLong(file -> Json.MAPPER
                                .readTree(file.stats().json())
                                .get("numRecords")
                                .asLong()
                        - (file.deletionVector() == null
                                ? 0
                                : file.deletionVector().cardinality()))
                .sum();
        assertThat(rows).isEqualTo(Corpus.answers(name).get("snapshot").size());
    }
}

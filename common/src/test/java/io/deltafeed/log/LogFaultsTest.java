package io.deltafeed.log;

import static io.deltafeed.testkit.TestLog.action;
import static io.deltafeed.testkit.TestLog.add;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is skipped: each fault of a log is an error that names its cause. */
class LogFaultsTest {
    @TempDir
    Path folder;

    @AutoClose
    final DeltaTables tables = new DeltaTables();

    TestLog log;
    DeltaTable table;

    @BeforeEach
    void create() {
        log = TestLog.create(folder.resolve("t"));
        table = tables.open(LocalTables.at(log.root()));
    }

    private static void assertFails(ThrowingCallable read, ErrorCode code, String... words) {
        assertThatThrownBy(read)
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(code))
                .hasMessageContainingAll(words);
    }

    private List<FileAction> changesOf(long version) {
        return table.commit(version).files(Feed.CHANGES).toList();
    }

    @Test
    void aMissingCommitFailsOnlyWhenItIsReached() throws IOException {
        while (log.latestVersion() < 20) {
            log.append(1);
        }
        Files.delete(log.file(12));

        try (Sequence<Commit> commits = table.commits(0, 20)) {
            for (long version = 0; version < 12; version++) {
                assertThat(commits.next().version()).isEqualTo(version);
            }
            assertFails(commits::next, ErrorCode.COMMIT_MISSING, "version 12", "Restore");
        }
        assertFails(() -> table.snapshot(15), ErrorCode.COMMIT_MISSING, "version 12", "version 15 depends");
    }

    @Test
    void aTimeThatMayBelongToAMissingCommitIsRefused() throws IOException {
        Path orders = Corpus.unpack("rs-orders", folder);
        Files.delete(new TestLog(orders).file(2));
        DeltaTable gapped = tables.open(LocalTables.at(orders));

        Instant inGap = Instant.parse("2024-01-01T00:01:30Z");
        assertFails(
                () -> gapped.firstVersionAtOrAfter(inGap),
                ErrorCode.COMMIT_MISSING,
                "version 2",
                "or start at version");
        assertFails(() -> gapped.lastVersionAtOrBefore(inGap), ErrorCode.COMMIT_MISSING, "version 2");
    }

    @Test
    void aCommitCutAnywhereInsideALineIsTruncated() throws IOException {
        log.commit(add("a.parquet"), add("b.parquet"));
        String whole = Files.readString(log.file(1)).strip();

        for (int length = whole.indexOf('\n') + 2; length < whole.length(); length++) {
            Files.writeString(log.file(1), whole.substring(0, length));
            assertFails(() -> changesOf(1), ErrorCode.LOG_CORRUPT, "version 1", "truncated");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                       | it is empty
            [1]                                                      | line 1 does not hold an action
            {"add":{"size":1,"dataChange":true}}                     | add has no path
            {"add":{"path":"a","size":1}}                            | add has no dataChange
            {"add":{"path":"a","size":"large","dataChange":true}}    | a valid value for 'size'
            not JSON                                                 | line 1 is truncated or is not valid JSON
            """)
    void aCorruptCommitSaysWhatIsWrong(String content, String problem) {
        log.commit(content);

        assertFails(() -> changesOf(1), ErrorCode.LOG_CORRUPT, "version 1", problem);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "\r",
                "{\"commitInfo\":{}}",
                "{\"commitInfo\":\"text\"}",
                "{\"add\":null,\"unknown\":{\"a\":[1]}}",
                "{\"commitInfo\":{\"timestamp\":\"noon\",\"operation\":[],\"operationMetrics\":{\"a\":{\"b\":1}}}}"
            })
    void whatTheProtocolAllowsIsRead(String line) {
        log.commit(line, add("a.parquet"), line);

        assertThat(changesOf(1)).extracting(FileAction::path).containsExactly("a.parquet");
    }

    @Test
    void historyLostToRetentionNamesTheEarliestVersion() {
        DeltaTable cleaned = tables.open(LocalTables.at(Corpus.unpack("cleaned-log", folder)));

        String remedy = "earliest version still readable is 4";
        assertFails(() -> cleaned.stateAt(2), ErrorCode.HISTORY_LOST, "Version 2", remedy);
        assertFails(() -> cleaned.commit(3), ErrorCode.HISTORY_LOST, "Version 3", remedy);
        assertFails(() -> cleaned.firstVersionAtOrAfter(Instant.EPOCH), ErrorCode.HISTORY_LOST, remedy);
    }

    @Test
    void theFeedsLastStretchReachesBackPastABadCommit() throws IOException {
        log.commit(TestLog.metadata("t", Map.of()));
        assertThat(table.feedStart(0)).isEmpty();

        long turnedOn = log.commit(TestLog.metadata("t", TestLog.FEED_ON));
        log.commit("{");
        Files.delete(log.file(log.append(1)));
        log.commit(TestLog.metadata("t", TestLog.FEED_ON, "day"));

        assertThat(table.feedStart(0)).hasValue(turnedOn);
    }

    @Test
    void anUnknownReaderFeatureIsNamed() {
        log.commit(TestLog.protocolWith("v2Checkpoint", "teleportation"));

        assertFails(
                () -> ReaderFeatures.neededAt(1, table.stateAt(1)),
                ErrorCode.UNKNOWN_READER_FEATURE,
                "Version 1",
                "'teleportation'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../other/a.parquet", "%2E%2E/t2/a.parquet", "/etc/a.parquet", "s3://bucket/a.parquet"})
    void aPathOutsideTheTableIsNeitherAChangeNorALiveFile(String path) {
        Map<String, ?> vector = Map.of("storageType", "p", "pathOrInlineDv", path, "sizeInBytes", 1, "cardinality", 1);
        log.commit(add(path));
        log.commit(TestLog.cdc(path));
        log.commit(action("add", Map.of("path", "a", "size", 1, "dataChange", true, "deletionVector", vector)));

        for (long version : List.of(1L, 2L, 3L)) {
            assertFails(
                    () -> LogCommit.of(table.commit(version)).verify(Feed.CHANGES),
                    ErrorCode.PATH_OUTSIDE_TABLE,
                    "Version " + version,
                    "a.parquet",
                    "outside");
        }
        assertFails(() -> table.snapshot(1).verify(), ErrorCode.PATH_OUTSIDE_TABLE, "a.parquet", "outside");
    }

    @Test
    void aMissingTableIsNamed() {
        DeltaTable absent = tables.open(LocalTables.at(folder.resolve("absent")));

        assertFails(absent::latestVersion, ErrorCode.TABLE_NOT_FOUND, "no Delta table");
        assertFails(() -> absent.stateAt(0), ErrorCode.TABLE_NOT_FOUND, "no Delta table");
    }

    @Test
    void aPinnedSnapshotKeepsItsFilesAndFailsWhenTheyAreGone() throws IOException {
        Path cleaned = Corpus.unpack("cleaned-log", folder);
        Path newer = cleaned.resolve("_delta_log/00000000000000000008.checkpoint.parquet");
        Path aside = Files.move(newer, folder.resolve("aside"));
        DeltaTable pinned = tables.open(LocalTables.at(cleaned));
        Snapshot before = pinned.snapshot(9);

        Files.move(aside, newer);
        assertThat(pinned.snapshot(9).pin()).isNotEqualTo(before.pin());
        assertThat(pinned.snapshot(before.pin()).files().toList())
                .isEqualTo(before.files().toList());

        Files.delete(cleaned.resolve("_delta_log").resolve(before.pin().checkpoint()));
        assertFails(
                () -> pinned.snapshot(before.pin()),
                ErrorCode.HISTORY_LOST,
                "snapshot of version 9",
                "removed or rewritten");
    }

    @Test
    void aBareRemoveGetsItsSizeFromStorageOrTheEarlierAdd() throws IOException {
        Files.writeString(log.root().resolve("on disk.parquet"), "12345");
        log.commit(add("vacuumed.parquet"));
        log.commit(bareRemove("on%20disk.parquet"), bareRemove("vacuumed.parquet"));
        log.commit(bareRemove("unheard-of.parquet"));

        assertThat(changesOf(2)).extracting(FileAction::size).containsExactly(5L, 1024L);
        assertFails(() -> changesOf(3), ErrorCode.FILE_MISSING, "Version 3", "unheard-of.parquet");
    }

    @Test
    void aBareRemoveGetsItsPartitionValuesFromTheEarlierAdd() {
        Map<String, String> day = Map.of("day", "Monday");
        log.commit(
                TestLog.metadata("t", TestLog.FEED_ON, "day"),
                action("add", Map.of("path", "a", "size", 7, "dataChange", true, "partitionValues", day)));
        log.commit(bareRemove("a"));

        assertThat(changesOf(2)).extracting(FileAction::partitionValues).containsExactly(day);
    }

    @Test
    void aRemoveThatSaysItHasNoFileMetadataIsNotBelieved() {
        Map<String, String> day = Map.of("day", "Monday");
        log.commit(
                TestLog.metadata("t", TestLog.FEED_ON, "day"),
                action("add", Map.of("path", "a", "size", 7, "dataChange", true, "partitionValues", day)));
        log.commit("""
                {"remove":{"path":"a","dataChange":true,"extendedFileMetadata":false,"size":0,"partitionValues":{}}}""");

        assertThat(changesOf(2))
                .containsExactly(new RemoveFile("a", day, 7, null, true, true, null, null, null, null, null));
    }

    @Test
    void onlyDataChangesNeedDataChange() {
        log.commit(add("gone"));
        log.commit("{\"add\":{\"path\":\"a\",\"size\":1}}", "{\"remove\":{\"path\":\"gone\"}}", TestLog.cdc("c"));

        assertThat(table.stateAt(2).metadata().recordsChanges()).isTrue();
        assertThat(table.snapshot(2).files().toList())
                .extracting(FileAction::path)
                .containsExactly("a");
        assertThat(changesOf(2)).extracting(FileAction::path).containsExactly("c");
        assertFails(
                () -> LogCommit.of(table.commit(2)).verify(Feed.FILES),
                ErrorCode.LOG_CORRUPT,
                "2",
                "add has no dataChange");
    }

    @Test
    void onlyAFileThatIsSharedNeedsItsSize() {
        log.commit("{\"add\":{\"path\":\"a\",\"dataChange\":false}}", "{\"cdc\":{\"path\":\"c\"}}", add("b"));
        log.commit(TestLog.remove("a"));

        assertThat(table.commit(1).files(Feed.FILES).toList())
                .extracting(FileAction::path)
                .containsExactly("b");
        assertThat(table.snapshot(2).verify()).isEqualTo(1);
        assertFails(() -> changesOf(1), ErrorCode.LOG_CORRUPT, "version 1", "cdc has no size");
        assertFails(() -> table.snapshot(1).verify(), ErrorCode.LOG_CORRUPT, "add has no size");
    }

    @Test
    void whatConcernsOnlyWritersMayBeAbsent() {
        log.commit("{\"protocol\":{\"minReaderVersion\":2}}", "{\"metaData\":{\"id\":\"t\"}}");

        assertThat(table.stateAt(1).protocol()).isEqualTo(new Protocol(2, 5, null, null));
        assertThat(table.stateAt(1).metadata().formatProvider()).isEqualTo("parquet");
    }

    private static String bareRemove(String path) {
        return action("remove", Map.of("path", path, "dataChange", true));
    }
}

package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each stop is named, leaves the table beside it alone, and ends by the way out that its message gives. */
@Execution(ExecutionMode.CONCURRENT)
class StopsTest {
    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @AutoClose
    Admin admin;

    TestLog healthy;
    TestLog log;
    /** What the topic of the table that stops must hold. */
    List<String> published;

    String message;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
        admin = rig.admin();
        healthy = rig.create("healthy");
        log = rig.create("t");
        published = new ArrayList<>(rig.changes("t", 0));
    }

    private void assertStops(ErrorCode code, Long version, String... words) {
        healthy.append(1);
        List<FeedStatus> failed = rig.once();

        assertThat(failed).map(FeedStatus::table).containsExactly("s.d.t");
        message = failed.get(0).problem().message();
        assertThat(failed.get(0).problem().code()).as(message).isEqualTo(code.name());
        assertThat(failed.get(0).version()).isEqualTo(version);
        assertThat(message).contains(words);
        assertThat(rig.lines("healthy")).isEqualTo(rig.changes("healthy", 0));
    }

    private void assertGoesOn() {
        assertThat(rig.once()).isEmpty();
        assertThat(rig.lines("t")).isEqualTo(published);
    }

    private void assertGoesOnFrom(long version) {
        published.addAll(rig.changes("t", version));
        assertGoesOn();
    }

    private String moveAsTold(String to) {
        assertThat(message).contains("deltafeed checkpoint move s.d.t --to " + to);
        return rig.move("t", to);
    }

    private void alterTopicAsTold() throws Exception {
        Matcher told =
                Pattern.compile("--topic (\\S+) --add-config (\\S+)=(\\S+)").matcher(message);
        assertThat(told.find()).as(message).isTrue();
        AlterConfigOp change =
                new AlterConfigOp(new ConfigEntry(told.group(2), told.group(3)), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, told.group(1)), List.of(change)))
                .all()
                .get();
    }

    private void dropTable() throws IOException {
        Files.move(log.root(), folder.resolve("dropped"));
    }

    @Test
    void aMissingCommitStopsAfterTheLastGoodVersionUntilItIsRestored() throws IOException {
        Path missing = log.file(log.append(1));
        log.append(1);
        Files.move(missing, folder.resolve("aside"));
        assertStops(ErrorCode.COMMIT_MISSING, 1L, "version 2", "by itself");
        assertThat(rig.lines("t")).isEqualTo(published);

        Publisher running = rig.start();
        rig.awaitState(running, "t", State.STOPPED);
        try (PublisherAdmin operator = new PublisherAdmin(rig.config())) {
            assertThat(operator.overview().tables())
                    .map(FeedStatus::state)
                    .containsExactly(State.CURRENT, State.STOPPED);
            Files.move(folder.resolve("aside"), missing);

            rig.awaitLines("t", rig.changes("t", 0));
            assertThat(operator.overview().tables()).map(FeedStatus::state).containsOnly(State.CURRENT);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LOG_CORRUPT            | truncated | {"add":{"path":"a","si
            PATH_OUTSIDE_TABLE     | outside   | {"add":{"path":"../healthy/a","size":1,"dataChange":true}}
            UNKNOWN_READER_FEATURE | future    | {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["future"]}}
            """)
    void aBadCommitStopsUntilItIsMended(ErrorCode code, String cause, String content) throws IOException {
        log.commit(content);
        log.append(1);
        assertStops(code, 1L, "ersion 2", cause);
        assertThat(rig.lines("t")).isEqualTo(published);

        Files.writeString(log.file(2), TestLog.add("mended"));
        published = rig.changes("t", 0);
        assertGoesOn();
    }

    @Test
    void historyCleanedWhileNoPublisherRanIsNotSkipped() throws IOException {
        dropTable();
        Files.move(Corpus.unpack("rs-orders", folder), log.root());
        Path later = Files.createDirectory(folder.resolve("later"));
        Path logFolder = log.file(0).getParent();
        moveLogFiles(logFolder, later, 2, 99);
        published = new ArrayList<>(rig.changes("t", 0));
        rig.once();
        moveLogFiles(later, logFolder, 2, 99);
        moveLogFiles(logFolder, later, 0, 3);

        assertStops(ErrorCode.HISTORY_LOST, 1L, "Version 2", "retention", "earliest version still readable is ");
        long earliest = Long.parseLong(message.replaceAll(".*readable is (\\d+).*", "$1"));
        assertThat(moveAsTold("earliest")).contains("Skipped: versions 2 to " + (earliest - 1));
        assertGoesOnFrom(earliest);
    }

    private static void moveLogFiles(Path from, Path to, long first, long last) throws IOException {
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.filter(each -> each.getFileName().toString().startsWith("0"))
                    .toList()) {
                long version = Long.parseLong(file.getFileName().toString().substring(0, 20));
                if (version >= first && version <= last) {
                    Files.move(file, to.resolve(file.getFileName()));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, ends at version 0", "1, not the commit that was published", "3, not the commit that was published"})
    void aReplacedTableStopsAlsoWhileThePublisherRuns(int commits, String evidence) throws IOException {
        Publisher running = rig.start();
        rig.awaitLines("t", published);
        TestLog other = TestLog.create(folder.resolve("other"));
        while (other.latestVersion() < commits) {
            other.append(3);
        }
        dropTable();
        Files.move(other.root(), log.root());
        Rig.await()
                .until(() -> rig.awaitState(running, "t", State.STOPPED)
                        .problem()
                        .message()
                        .contains(evidence));
        rig.stop(running);

        assertStops(ErrorCode.TABLE_REPLACED, 1L, "replaced", evidence);
        moveAsTold("earliest");
        assertGoesOnFrom(0);
    }

    @Test
    void onceRetentionHasRemovedThePublishedCommitTheIdDecides() throws IOException {
        rig.once();
        dropTable();
        Files.move(Corpus.unpack("cleaned-log", folder), log.root());

        assertStops(ErrorCode.TABLE_REPLACED, 1L, "id-of-t");
        assertThat(moveAsTold("snapshot")).contains("snapshot of version 9");
        assertThat(rig.once()).isEmpty();
        assertThat(rig.records("t"))
                .last()
                .satisfies(record -> assertThat(Rig.header(record, "snapshot")).isEqualTo("true"));
    }

    @Test
    void aMissingTableStartsOnceItIsThere() throws IOException {
        dropTable();
        assertStops(ErrorCode.TABLE_NOT_FOUND, null, "no Delta table");

        Files.move(folder.resolve("dropped"), log.root());
        assertGoesOn();
    }

    @Test
    void aStartAfterTheLatestVersionWaitsForTheTable() {
        rig.publish("t", "from", 3);

        assertStops(ErrorCode.INVALID_REQUEST, null, "wait for the table");

        log.append(1);
        log.append(1);
        published.clear();
        assertGoesOnFrom(3);
    }

    @Test
    void theFeedTurnedOffGoesOnUnderAutoWithoutAMove() {
        rig.once();
        log.commit(TestLog.metadata("id-of-t", Map.of()), TestLog.add("while-off"), TestLog.cdc("stray"));
        log.commit(TestLog.metadata("id-of-t", TestLog.FEED_ON), TestLog.add("copied"), TestLog.cdc("while-on"));

        assertStops(ErrorCode.FEED_OFF, 1L, "off at version 2", "feed: auto", "needs no move");
        rig.publish("t", "feed", "auto");

        assertThat(rig.once()).isEmpty();
        List<String> lines = rig.lines("t");
        assertThat(lines).startsWith(published.toArray(String[]::new));
        assertThat(lines.subList(published.size(), lines.size()))
                .satisfiesExactly(
                        off -> assertThat(off).contains("metaData").doesNotContain("enableChangeDataFeed"),
                        file -> assertThat(file).contains("\"add\"", "while-off"),
                        on -> assertThat(on).contains("metaData", "enableChangeDataFeed"),
                        file -> assertThat(file).contains("\"cdc\"", "while-on"));
    }

    @Test
    void theFeedTurnedOffGoesOnAsFilesAfterAMove() {
        rig.once();
        long off = log.commit(TestLog.metadata("id-of-t", Map.of()), TestLog.add("a"));

        assertStops(ErrorCode.FEED_OFF, 1L, "off at version 2", "ALTER TABLE");
        rig.publish("t", "feed", "files");
        assertThat(rig.move("t", "current")).contains("No change is repeated or skipped");
        assertGoesOnFrom(off);
    }

    @Test
    void aProtocolThatParquetFormatCannotCarryGoesOnInDeltaFormat() {
        rig.publish("t", "format", "parquet");
        published = new ArrayList<>(rig.changes("t", 0));
        long upgrade = log.commit(TestLog.protocolWith("deletionVectors"));

        assertStops(ErrorCode.FORMAT_CANNOT_CARRY, 1L, "Version 2", "deletionVectors", "format: delta");
        rig.publish("t", "format", "delta");
        moveAsTold("current");
        assertGoesOnFrom(upgrade);
    }

    @Test
    void aLineLargerThanTheTopicAllowsGoesOnOnceItAllowsMore() throws Exception {
        admin.createTopics(List.of(
                        new NewTopic(rig.topic("t"), 1, (short) 1).configs(Map.of("max.message.bytes", "4000"))))
                .all()
                .get();
        log.append(3000);
        log.commit(TestLog.add("a".repeat(2 << 20)));

        assertStops(ErrorCode.RECORD_TOO_LARGE, 2L, "Line 0 of version 3");
        alterTopicAsTold();
        published = rig.changes("t", 0);
        assertGoesOn();
    }

    @Test
    void aCompactedLinesTopicIsNotWrittenTo() throws Exception {
        admin.createTopics(List.of(
                        new NewTopic(rig.topic("t"), 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();

        assertStops(ErrorCode.TOPIC_UNUSABLE, null, "compacted");
        alterTopicAsTold();
        assertGoesOn();
    }

    @Test
    void aDeletedTopicIsNotFilledFromTheMiddle() throws Exception {
        rig.once();
        admin.deleteTopics(List.of(rig.topic("t"))).all().get();
        log.append(1);

        assertStops(ErrorCode.POSITION_UNSAFE, 1L, "has been deleted", "deltafeed checkpoint reset s.d.t");
        assertThat(rig.move("t", "earliest")).contains("Repeated: versions 0 to 1");
        published.clear();
        assertGoesOnFrom(0);
    }

    @ParameterizedTest
    @CsvSource({"format, parquet", "feed, files", "topic, elsewhere"})
    void aChangedSettingStopsUntilItIsAccepted(String setting, String value) {
        rig.once();
        rig.publish("t", setting, value);
        long next = log.append(1);

        assertStops(ErrorCode.POSITION_UNSAFE, 1L, "The setting " + setting, "to " + value);
        moveAsTold("current");
        if (setting.equals("topic")) {
            published.clear();
        }
        assertGoesOnFrom(next);
    }

    @ParameterizedTest
    @CsvSource({", POSITION_UNSAFE, no checkpoint", "garbage, CHECKPOINT_CORRUPT, not one that deltafeed wrote"})
    void recordsWithoutAUsableCheckpointAreNotRepeated(String checkpoint, ErrorCode code, String cause)
            throws Exception {
        rig.once();
        try (var producer = new KafkaProducer<>(rig.kafka, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(rig.name + ".checkpoints", "s.d.t", checkpoint))
                    .get();
        }
        long next = log.append(1);

        assertStops(code, null, cause, "deltafeed checkpoint move s.d.t --to VERSION");
        rig.move("t", String.valueOf(next));
        assertGoesOnFrom(next);
    }

    @Test
    void addedCheckpointPartitionsStopEveryTableUntilItIsMoved() throws Exception {
        rig.once();
        admin.createPartitions(Map.of(rig.name + ".checkpoints", NewPartitions.increaseTo(5)))
                .all()
                .get();
        long next = log.append(1);

        assertThat(rig.once())
                .hasSize(2)
                .allSatisfy(failed -> assertThat(failed.problem().message()).contains("partition", "--to current"));
        rig.move("t", "current");
        rig.move("healthy", "current");
        assertGoesOnFrom(next);
    }

    @Test
    void aRaisedStartVersionIsNotPublishedBelow() {
        rig.once();
        log.append(1);
        long start = log.append(1);
        rig.publish("t").put("startVersion", start);

        assertStops(ErrorCode.POSITION_UNSAFE, 1L, "startVersion");
        assertThat(moveAsTold("3")).contains("Skipped: version 2");
        assertGoesOnFrom(start);
    }
}

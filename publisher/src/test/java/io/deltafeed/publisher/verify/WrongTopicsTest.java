package io.deltafeed.publisher.verify;

import static io.deltafeed.publisher.verify.DayTable.rows;
import static io.deltafeed.publisher.verify.VerifyRig.counts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Threads;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.testkit.ShiftingTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each difference is found, and its remedy works. Where nothing can be told, the verdict says so. */
class WrongTopicsTest {

    @TempDir
    Path folder;

    @AutoClose
    VerifyRig kafka;

    @BeforeEach
    void open() throws IOException {
        kafka = new VerifyRig(folder);
    }

    @Test
    void aMissingRowAStaleRowAndAnExtraKeyInEachFormAreFoundAndRepaired() {
        List<String> names = new ArrayList<>();
        for (String format : List.of("json", "connect-json", "avro")) {
            for (String envelope : List.of("debezium", "flat")) {
                names.add(format + "-" + envelope);
                kafka.create(format + "-" + envelope, "format", format, "envelope", envelope)
                        .write("b", rows(2, 11, "friday"), "a");
            }
        }
        kafka.publishAll();

        for (String name : names) {
            List<ConsumerRecord<byte[], byte[]>> records = kafka.records(kafka.topic(name));
            kafka.sendAgain(records.get(0));
            kafka.sendAgain(records.get(1));
            kafka.send(records.get(2), null);
            kafka.repair(name, kafka.expect(name, Verdict.DIFFERENT, counts(1, 1, 1)));
        }
        assertThat(kafka.expect(names.get(0), Verdict.UNKNOWN, Counts.NONE)).contains("have been moved");
        kafka.publishAll();

        names.forEach(kafka::expectEqual);
    }

    @Test
    void rowsThatRetentionHasDeletedAreMissing() {
        kafka.createTopic(kafka.topic("t"), 1, Map.of("cleanup.policy", "delete"));
        kafka.create("t");
        kafka.publishAll();
        kafka.deleteBefore(kafka.topic("t"), 3);

        assertThat(kafka.expect("t", Verdict.DIFFERENT, counts(3, 0, 0)))
                .contains("--add-config cleanup.policy=compact");
    }

    @Test
    void aKeyThatRepeatsAcrossVersions() {
        kafka.create("t").write("b", rows(10, 11, "friday"));
        kafka.publishAll();
        Counts oneKey = new Counts(0, 0, 0, 1, 0);
        assertThat(kafka.expect("t", Verdict.DIFFERENT, oneKey)).contains("Correct the keys");

        kafka.configure("t", "duplicateKeys", "allow");
        kafka.expect("t", Verdict.EQUAL, oneKey);
    }

    @Test
    void recordsOfAnotherProgram() {
        kafka.create("t");
        kafka.publishAll();
        kafka.send(kafka.topic("t"), "{\"id\":1}", "{\"after\":{\"id\":1");
        assertThat(kafka.expect("t", Verdict.DIFFERENT, counts(0, 1, 0))).startsWith("To repair it, run: ");

        kafka.send(kafka.topic("t"), "{\"id\":99}", "{}");
        String notes = kafka.expect("t", Verdict.DIFFERENT, counts(0, 1, 1));
        assertThat(notes).contains("Another program wrote 1", "set a new rows.topic");
        kafka.configure("t", "topic", kafka.topic("fresh"));
        kafka.repair("t", notes);
        kafka.publishAll();
        kafka.expectEqual("t");
    }

    @Test
    void withoutKeysEachEventCountsUntilRetentionRemovesSome() {
        kafka.create("t", "keys", List.of()).write("b", rows(10, 11, "monday"));
        kafka.configure("lossy", "keys", List.of()).put("location", "t");
        kafka.publishAll();
        kafka.expectEqual("t");

        List<ConsumerRecord<byte[], byte[]>> records = kafka.records(kafka.topic("t"));
        kafka.sendAgain(records.get(0));
        ConsumerRecord<byte[], byte[]> ofRepeatedRow = records.get(9);
        kafka.send(
                ofRepeatedRow,
                new String(ofRepeatedRow.value(), UTF_8)
                        .replaceFirst(
                                "\"before\":null,\"after\":(.*),\"op\":\"c\"",
                                "\"before\":$1,\"after\":null,\"op\":\"d\"")
                        .getBytes(UTF_8));
        assertThat(kafka.expect("t", Verdict.DIFFERENT, counts(1, 0, 1))).contains("set a new rows.topic");

        kafka.deleteBefore(kafka.topic("lossy"), 3);
        assertThat(kafka.expect("lossy", Verdict.UNKNOWN, Counts.NONE)).contains("Retention has removed");
    }

    @Test
    void aTopicThatIsNotMeantToEqualItsTableYetGetsNoVerdictAndNothingIsCreated() {
        kafka.create("t", "format", "avro");
        assertThat(kafka.expect("t", Verdict.UNKNOWN, Counts.NONE)).contains("No version has been published");
        try (Admin admin = kafka.rig.admin()) {
            assertThat(Threads.join(admin.listTopics().names()))
                    .noneMatch(topic -> topic.startsWith(kafka.rig.name + "."));
        }

        DayTable widened = kafka.create("widened", "format", "avro");
        kafka.create("large").write("b", rows(11, 11, DayTable.noise(2_000_000)));
        kafka.rig.publish("large", "from", "snapshot", "lines", false, "rows", Map.of("keys", List.of("id")));
        widened.log.commit(
                TestLog.metadata("id-of-widened", TestLog.FEED_ON)
                        .replace(
                                "\"fields\\\":[",
                                "\"fields\\\":[{\\\"name\\\":\\\"added\\\",\\\"type\\\":\\\"long\\\",\\\"nullable\\\":true,\\\"metadata\\\":{}},"));
        assertThat(kafka.rig.once()).hasSize(1);
        assertThat(kafka.expect("large", Verdict.UNKNOWN, Counts.NONE))
                .contains("snapshot of version 2 is not finished");

        kafka.expectEqual("widened");
        assertThat(kafka.registry.versionsOf(kafka.topic("widened") + "-value"))
                .singleElement()
                .asString()
                .doesNotContain("added");

        kafka.configure("t", "format", "avro").put("policy", Map.of("where", "id > 5"));
        assertThat(kafka.expect("t", Verdict.UNKNOWN, Counts.NONE)).contains("has not healed yet");
        kafka.configure("t", "format", "json");
        assertThat(kafka.expect("t", Verdict.UNKNOWN, Counts.NONE)).contains("has changed from avro to json");
    }

    @Test
    void rowsThatWereMovedBackGetNoVerdictUntilTheyHaveCaughtUp() {
        DayTable table = kafka.create("t");
        table.write("b", rows(11, 11, DayTable.noise(400_000)));
        table.write("c", rows(1, 12, "friday"), "a", "b");
        table.write("d", rows(13, 13, "friday"));
        kafka.publishAll();
        kafka.alter(kafka.topic("t"), "max.message.bytes", "300000");
        kafka.move("t", "1", Part.ROWS);
        assertThat(kafka.rig.once()).hasSize(1);

        assertThat(kafka.expect("t", Verdict.UNKNOWN, Counts.NONE)).contains("moved back");
    }

    @Test
    void aMissingAnExtraAndAChangedLineAreFoundAndRepaired() {
        TestLog log = kafka.rig.create("t", "urls", "signed");
        kafka.rig.create("other", "topic", kafka.rig.topic("t"), "format", "delta");
        log.append(2);
        log.append(2);
        kafka.publishAll();
        assertThat(kafka.verify("t").topics())
                .singleElement()
                .extracting(Comparison::verdict, Comparison::version, Comparison::compared)
                .containsExactly(Verdict.EQUAL, 3L, 8L);

        // The lines are put back as they were, but for one, in a topic that only seems to have lost its oldest records.
        List<ConsumerRecord<byte[], byte[]>> records = kafka.records(kafka.rig.topic("t"));
        List<ConsumerRecord<byte[], byte[]>> own = records.stream()
                .filter(record -> Arrays.equals(record.key(), "s.d.t".getBytes(UTF_8)))
                .toList();
        kafka.deleteBefore(kafka.rig.topic("t"), -1);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (record.equals(own.get(7))) {
                kafka.send(
                        record,
                        new String(record.value(), UTF_8)
                                .replace("1024", "1025")
                                .getBytes(UTF_8));
            } else if (!record.equals(own.get(4))) {
                kafka.sendAgain(record);
            }
        }
        kafka.sendAgain(own.get(6));
        kafka.expectEqual("other");

        String notes = kafka.expect("t", Verdict.DIFFERENT, counts(1, 1, 1));
        assertThat(kafka.verify("t").toString()).contains("line 0 of version 2").doesNotContain("sig=");
        assertThat(notes).endsWith("--to 2 --only lines");
        kafka.repair("t", notes);
        kafka.expect("t", Verdict.UNKNOWN, Counts.NONE);
        kafka.publishAll();
        kafka.expectEqual("t");

        kafka.send(kafka.rig.topic("t"), "s.d.t", "no line");
        kafka.repair("t", kafka.expect("t", Verdict.DIFFERENT, counts(0, 0, 1)));
        log.append(1);
        kafka.publishAll();
        kafka.expectEqual("t");
    }

    @Test
    void linesAreComparedAsFarAsTheTopicAndTheLogStillHaveThem() throws IOException {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);
        table.append(2);
        kafka.rig.publish("t", "from", "snapshot", "format", "delta");
        kafka.publishAll();
        table.change();
        table.append(2);
        // The later commits' times then rest on this one, which is cleaned away below.
        Files.setLastModifiedTime(
                folder.resolve("t/_delta_log/00000000000000000002.json"),
                FileTime.from(Instant.now().plusSeconds(60)));
        kafka.publishAll();
        kafka.expectEqual("t");

        kafka.deleteBefore(
                kafka.rig.topic("t"), kafka.records(kafka.rig.topic("t")).get(1).offset());
        assertThat(kafka.expect("t", Verdict.EQUAL, Counts.NONE)).contains("before line 1 of version 1");
        table.cleanLog();
        assertThat(kafka.expect("t", Verdict.UNKNOWN, Counts.NONE)).contains("versions before 3");
    }
}

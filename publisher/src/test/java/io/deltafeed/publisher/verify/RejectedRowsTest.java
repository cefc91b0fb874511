package io.deltafeed.publisher.verify;

import static io.deltafeed.publisher.verify.DayTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.status.Part;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rejected row is accounted for, and hides no row that is missing for another reason. */
class RejectedRowsTest {
    private static final String LARGE = DayTable.noise(400_000);

    @TempDir
    Path folder;

    @AutoClose
    VerifyRig kafka;

    @BeforeEach
    void open() throws IOException {
        kafka = new VerifyRig(folder);
    }

    @Test
    void withKeys() {
        kafka.createTopic(kafka.topic("t"), 1, Map.of("cleanup.policy", "compact", "max.message.bytes", "300000"));
        DayTable table = kafka.create("t", "rejectsTopic", kafka.topic("rejects"));
        table.write("b", rows(11, 11, LARGE));
        table.write("c", rows(12, 12, LARGE));
        table.write("mended", rows(12, 12, "small"), "c");
        kafka.publishAll();
        assertThat(kafka.expect("t", Verdict.EQUAL, rejected(0, 1))).contains("not whole");

        kafka.alter(kafka.topic("t"), "max.message.bytes", "900000");
        kafka.expect("t", Verdict.EQUAL, rejected(0, 1));
        kafka.alter(kafka.topic("t"), "max.message.bytes", "300000");

        kafka.send(kafka.topic("t"), "{\"id\":12}", null);
        VerifyRig.COMPACTED_AT_ONCE.forEach((setting, value) -> kafka.alter(kafka.topic("t"), setting, value));
        kafka.awaitCompaction(kafka.topic("t"), 10);
        kafka.expect("t", Verdict.DIFFERENT, rejected(1, 1));

        kafka.deleteBefore(kafka.topic("rejects"), -1);
        kafka.expect("t", Verdict.DIFFERENT, rejected(1, 1));
    }

    @Test
    void withoutKeys() {
        kafka.createTopic(kafka.topic("t"), 1, Map.of("max.message.bytes", "300000"));
        DayTable table = kafka.create("t", "keys", List.of(), "rejectsTopic", kafka.topic("rejects"));
        table.write("b", rows(11, 12, LARGE));
        table.write("c", rows(13, 13, LARGE));
        table.remove("c");
        kafka.publishAll();
        kafka.expect("t", Verdict.EQUAL, rejected(0, 2));
        kafka.alter(kafka.topic("t"), "max.message.bytes", "900000");
        kafka.expect("t", Verdict.EQUAL, rejected(0, 2));

        table.write("skipped", rows(14, 14, "monday"));
        table.write("d", rows(15, 15, "monday"));
        kafka.alter(kafka.topic("t"), "max.message.bytes", "300000");
        kafka.move("t", "6", Part.ROWS);
        kafka.publishAll();
        kafka.expect("t", Verdict.DIFFERENT, rejected(1, 2));
    }

    @Test
    void rowsWithNanAndKeysThatAreTooLargeToName() {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);
        table.append(3);
        table.addNanColumn("ratio");
        table.append(2);
        kafka.configure("t", "format", "connect-json", "rejectsTopic", kafka.topic("rejects"));
        kafka.configure("bare", "format", "connect-json", "rejectsTopic", kafka.topic("rejects"), "keys", List.of())
                .put("location", "t");
        kafka.create("long", "keys", List.of("id", "day"), "rejectsTopic", kafka.topic("rejects"))
                .write("b", rows(11, 11, DayTable.noise(2_000_000)));
        kafka.publishAll();

        kafka.expect("t", Verdict.EQUAL, rejected(0, 2));
        kafka.expect("bare", Verdict.EQUAL, rejected(0, 2));
        kafka.expect("long", Verdict.EQUAL, rejected(0, 1));
    }

    private static Counts rejected(long missing, long rejected) {
        return new Counts(missing, 0, 0, 0, rejected);
    }
}

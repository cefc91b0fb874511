package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The status topic still holds the stops when the next run begins, and the cursors' store still holds the old checkpoints. */
class OnceAfterAStopTest {
    @Test
    void aRunDoesNotFailForStopsThatHaveBeenMended(@TempDir Path folder) throws IOException {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            rig.publisher.put("checkpointPartitions", 4);
            RandomTable misspelt = rows.create("misspelt", "keys", List.of("di"));
            RandomTable rerouted = rows.create("rerouted");
            RandomTable replaced = rows.create("replaced");
            assertThat(rig.once()).hasSize(1);

            rows.configure("rerouted", "topic", rig.name + ".elsewhere");
            rerouted.append(2);
            Files.move(replaced.root(), folder.resolve("dropped"));
            new RandomTable(replaced.root(), 1).append(3);
            assertThat(rig.once())
                    .extracting(status -> status.problem().code())
                    .contains("KEY_COLUMN_MISSING", "POSITION_UNSAFE", "TABLE_REPLACED");

            rows.configure("misspelt");
            rows.move("rerouted", "2");
            rig.move("replaced", "snapshot");
            assertThat(rig.once()).isEmpty();
            assertThat(rows.changes("misspelt")).isEqualTo(RowsRig.changesOf(misspelt, 0));
            assertThat(rows.changes("rerouted")).isEqualTo(RowsRig.changesOf(rerouted, 2));
        }
    }
}

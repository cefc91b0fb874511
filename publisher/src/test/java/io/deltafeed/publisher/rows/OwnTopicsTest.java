package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where somebody else has made deltafeed's own topics wrongly, doing what the log says is enough. */
class OwnTopicsTest {
    @Test
    void publishingBeginsOnceTheyAreMended(@TempDir Path folder) throws Exception {
        try (RowsRig rows = new RowsRig(folder);
                Admin admin = rows.rig.admin();
                LogLines logged = new LogLines()) {
            String checkpoints = rows.rig.name + ".checkpoints";
            String ticks = new RowTopics(rows.rig.name, 1).ticks();
            admin.createTopics(List.of(new NewTopic(checkpoints, 1, (short) 1), new NewTopic(ticks, 2, (short) 1)))
                    .all()
                    .get();
            RandomTable table = rows.create("t");
            Publisher running = rows.rig.start();

            await().until(() -> !logged.containing("--topic " + checkpoints + " --add-config cleanup.policy=compact")
                    .isEmpty());
            var compact = new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET);
            admin.incrementalAlterConfigs(
                            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, checkpoints), List.of(compact)))
                    .all()
                    .get();
            await().until(() ->
                    !logged.containing(ticks + " must have 1 partitions").isEmpty());
            admin.deleteTopics(List.of(ticks)).all().get();

            rows.awaitAll(running, table, 0);
        }
    }
}

package io.deltafeed.soak;

import static io.deltafeed.soak.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.testkit.DeltafeedProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KilledSnapshotTest {
    @Test
    void aSnapshotConvergesAlthoughItIsKilledAmongItsRowsAndAmongItsDeletes(@TempDir Path folder) {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            Convergences table = new Convergences(folder, deployment, 600_000);
            deployment.save("");
            table.prepare();

            for (Predicate<Cursor> moment : List.<Predicate<Cursor>>of(
                    cursor -> cursor.position().offset() > 0,
                    cursor -> cursor.convergence().deleted() > 0)) {
                DeltafeedProcess publisher = deployment.publish();
                await().pollInterval(Duration.ofMillis(10))
                        .until(table::cursorInSnapshot, cursor -> cursor != null && moment.test(cursor));
                publisher.kill();
                Cursor killedAt = table.cursorInSnapshot();
                assertThat(killedAt).as("the kill came inside the snapshot").isNotNull();
                System.out.println("Killed at " + killedAt.position() + ", " + killedAt.convergence());
            }
            deployment.awaitVersions(table.goal(), deployment.publish());

            table.audit();
        }
    }
}

package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryFaultsTest {
    @Test
    void anAbsentRegistryIsRetriedAndARefusalStopsItsTableAlone(@TempDir Path folder) throws IOException {
        try (FakeRegistry registry = new FakeRegistry(null);
                RowsRig rows = new RowsRig(folder)) {
            rows.rig.top.put("schemaRegistry", Map.of("url", registry.url()));
            RandomTable avro = rows.create("avro", "format", "avro");
            RandomTable json = rows.create("json");
            registry.failWith = 503;

            Publisher running = rows.rig.start();
            await().until(() -> RowsRig.status(running, "avro")
                    .filter(status -> status.state() == State.RETRYING)
                    .isPresent());
            rows.awaitAll(running, json, 0);

            registry.refuseNewWith = 409;
            registry.failWith = 0;
            assertThat(rows.awaitStop(running, "avro", "set the subject's compatibility to NONE")
                            .code())
                    .isEqualTo("SCHEMA_REFUSED");
            json.change(10);
            rows.awaitAll(running, json, 0);

            registry.refuseNewWith = 0;
            IntStream.range(0, 5).forEach(i -> avro.change(20));
            rows.awaitAll(running, avro, 0);
            assertThat(rows.records("avro")).allMatch(record -> "s.d.avro".equals(Rig.header(record, "table")));
        }
    }
}

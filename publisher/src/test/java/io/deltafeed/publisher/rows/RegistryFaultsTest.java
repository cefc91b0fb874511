package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.KeyChanges;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryFaultsTest {
    @Test
    void aDecimalThatComesBackWithAnotherScaleStopsTheRows(@TempDir Path folder) throws IOException {
        String table = "readded-logical-type";
        KeyChanges.unpack(table, folder);
        try (FakeRegistry registry = new FakeRegistry(null);
                Rig rig = new Rig(folder)) {
            rig.top.put("schemaRegistry", Map.of("url", registry.url()));
            rig.publish(table, "lines", false, "from", 0, "rows", Map.of("keys", RowsRig.ID, "format", "avro"));

            assertThat(rig.once()).singleElement().satisfies(stopped -> {
                assertThat(stopped.problem().code()).isEqualTo("SCHEMA_REFUSED");
                assertThat(stopped.problem().message())
                        .contains("price changes from a decimal of scale 1 to a decimal of scale 3");
            });
            assertThat(registry.versionsOf(rig.topic(table) + ".rows-value"))
                    .hasSize(2)
                    .noneMatch(schema -> schema.contains("\"scale\":3"));
        }
    }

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

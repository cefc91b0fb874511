package io.deltafeed.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.kernel.Table;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class SampleTableTest {
    private static final Configuration HADOOP = new Configuration();

    @TempDir
    Path root;

    @Test
    void replayingTheFeedGivesEachVersionsRowsAlsoAcrossRestarts() throws IOException {
        Set<Order> replayed = new HashSet<>();
        Set<String> types = new HashSet<>();
        SampleTable table = open();
        while (table.version() < 40) {
            table = table.version() % 7 == 0 ? open() : table;
            for (Group change : changes(table.commit())) {
                String type =
                        change.getType().containsField("_change_type") ? change.getString("_change_type", 0) : "insert";
                boolean arrives = type.equals("insert") || type.equals("update_postimage");
                assertThat(arrives ? replayed.add(order(change)) : replayed.remove(order(change)))
                        .isTrue();
                types.add(type);
            }
            assertThat(replayed).containsExactlyInAnyOrderElementsOf(table.orders());
        }
        assertThat(types).containsExactlyInAnyOrder("insert", "update_preimage", "update_postimage", "delete");
    }

    @Test
    void kernelReadsItFromACheckpointAndItContinuesFromThere() throws IOException {
        SampleTable first = open();
        while (first.version() < 105) {
            first.commit();
        }
        for (int version = 0; version < 100; version++) {
            Files.delete(commitFile(version));
        }
        SampleTable second = open();

        assertThat(second.commit()).isEqualTo(106);
        assertThat(rowsByKernel()).isNotEmpty().containsExactlyInAnyOrderElementsOf(second.orders());
    }

    @Test
    void staysSmallForEver() {
        Shop shop = new Shop();
        while (shop.version() < 50_000) {
            shop.next();
        }
        assertThat(shop.orders()).hasSizeBetween(1, 500);
    }

    @Test
    void leavesSomeoneElsesTableAlone() {
        Path orders = Corpus.unpack("orders", root);

        assertThatThrownBy(() -> SampleTable.open(new LocalSampleFolder(orders)))
                .hasMessageContaining("left alone");
        assertThatThrownBy(this::open).hasMessageContaining("left alone");
    }

    @Test
    void aSecondWriterCannotReplaceACommit() throws IOException {
        SampleTable first = open();
        SampleTable second = open();
        String committed = Files.readString(commitFile(first.commit()));

        assertThatThrownBy(second::commit).hasMessageContaining("Another writer has committed version 1");
        assertThat(commitFile(1)).hasContent(committed);
    }

    private SampleTable open() {
        return SampleTable.open(new LocalSampleFolder(root));
    }

    private Path commitFile(long version) {
        return root.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
    }

    /** The writer's commits have at most one cdc file, and one added file. */
    private List<Group> changes(long version) throws IOException {
        List<Group> rows = List.of();
        for (String line : Files.readAllLines(commitFile(version))) {
            JsonNode action = Json.MAPPER.readTree(line);
            if (action.has("cdc")) {
                return read(action.at("/cdc/path").asString());
            } else if (action.at("/add/dataChange").asBoolean(false)) {
                rows = read(action.at("/add/path").asString());
            }
        }
        return rows;
    }

    private List<Order> rowsByKernel() throws IOException {
        Engine engine = DefaultEngine.create(HADOOP);
        List<Order> rows = new ArrayList<>();
        var scan = Table.forPath(engine, root.toString())
                .getLatestSnapshot(engine)
                .getScanBuilder()
                .build();
        for (var batch : scan.getScanFiles(engine).toInMemoryList()) {
            for (Row file : batch.getRows().toInMemoryList()) {
                Row add = file.getStruct(file.getSchema().indexOf("add"));
                read(add.getString(add.getSchema().indexOf("path"))).forEach(row -> rows.add(order(row)));
            }
        }
        return rows;
    }

    private List<Group> read(String path) throws IOException {
        var file = new org.apache.hadoop.fs.Path(root.resolve(path).toUri());
        List<Group> rows = new ArrayList<>();
        try (ParquetReader<Group> reader = ParquetReader.builder(new GroupReadSupport(), file)
                .withConf(HADOOP)
                .build()) {
            for (Group row = reader.read(); row != null; row = reader.read()) {
                rows.add(row);
            }
        }
        return rows;
    }

    private static Order order(Group row) {
        return new Order(
                row.getLong("id", 0),
                row.getString("customer", 0),
                row.getString("item", 0),
                row.getLong("price", 0),
                row.getString("status", 0));
    }
}

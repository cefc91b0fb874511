package io.deltafeed.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.storage.LocalTables;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A table's events through a {@link RowStream}, with the settings that a configuration file gives it. */
record Streamed(DeltaTable table, RowOptions options) {
    private static final DeltaTables TABLES = new DeltaTables();

    /** @param settings the YAML of the table's {@code policy} and {@code publish} */
    static Streamed of(Path root, String settings) {
        TableConfig config = Config.parse("""
                signingKey: not used
                schemaRegistry: {url: "http://127.0.0.1:1"}
                shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: unused, %s}]}]}]
                """.formatted(settings)).tables().get(0);
        RowOptions options =
                RowOptions.of(config.name()).withPolicy(config.policy()).withKeys(config.keys());
        return new Streamed(
                TABLES.open(LocalTables.at(root)),
                config.publish()
                        .map(publish -> publish.rows().orElseThrow().applyTo(options.withFeed(publish.feed())))
                        .orElse(options));
    }

    Streamed with(SchemaIds ids) {
        return new Streamed(table, options.withSchemaIds(ids));
    }

    List<RowEvent> events(long first, long last) {
        return RowStream.open(table, options, StreamPosition.before(table, first), last)
                .events()
                .toList();
    }

    List<RowEvent> events() {
        return events(table.earliestVersion(), table.latestVersion());
    }

    List<RowEvent> snapshot() {
        return RowStream.open(
                        table, options, StreamPosition.snapshotOf(table, table.latestVersion()), table.latestVersion())
                .events()
                .toList();
    }

    static List<JsonNode> values(List<RowEvent> events) {
        return events.stream().map(event -> Reading.json(event.value())).toList();
    }

    static String text(List<RowEvent> events) {
        return events.stream().map(event -> new String(event.value(), UTF_8)).collect(Collectors.joining("\n"));
    }
}

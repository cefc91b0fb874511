package io.deltafeed.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tables of one schema of a share.
 *
 * @param tables as loaded, only those that the file gives a location
 * @param templates by name, of the tables among these whose location a catalog must look up
 */
public record SchemaConfig(
        String name,
        List<TableConfig> tables,
        Map<String, TableTemplate> templates,
        Optional<DiscoveryConfig> discover) {
    public SchemaConfig {
        tables = List.copyOf(tables);
        templates = Map.copyOf(templates);
    }

    /** With tables that are all listed. */
    public SchemaConfig(String name, List<TableConfig> tables) {
        this(name, tables, Map.of(), Optional.empty());
    }

    SchemaConfig with(List<Guard> guards) {
        return new SchemaConfig(name, tables, templates, discover.map(finder -> finder.with(guards)));
    }
}

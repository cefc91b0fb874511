package io.deltafeed.config;

import static java.util.stream.Collectors.toSet;

import io.deltafeed.core.TableName;
import io.deltafeed.log.Start;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A {@code discover} under which tables are published with {@code from: latest}. That is meant for the tables that were
 * there before: all of a later table is news.
 *
 * @param schema as {@code share.schema}
 * @param listed the full names of the schema's tables that the file gives a location
 */
public record LatestDiscovery(String schema, DiscoveryConfig discover, Set<String> listed) {
    public LatestDiscovery {
        listed = Set.copyOf(listed);
    }

    /** Those of a configuration as it was loaded, by {@link #schema}. */
    public static Map<String, LatestDiscovery> allOf(Config declared) {
        Map<String, LatestDiscovery> all = new HashMap<>();
        for (ShareConfig share : declared.shares()) {
            for (SchemaConfig schema : share.schemas()) {
                String name = share.name() + "." + schema.name();
                schema.discover()
                        .filter(LatestDiscovery::startsAnyAtLatest)
                        .ifPresent(discover -> all.put(name, new LatestDiscovery(name, discover, namesOf(schema))));
            }
        }
        return Map.copyOf(all);
    }

    /** The discovery that has found the table, if the table has {@code from: latest}. */
    public static Optional<LatestDiscovery> of(TableConfig table, Map<String, LatestDiscovery> all) {
        TableName name = table.name();
        return Optional.ofNullable(all.get(name.share() + "." + name.schema()))
                .filter(found -> startsAtLatest(table) && !found.listed().contains(name.toString()));
    }

    private static Set<String> namesOf(SchemaConfig schema) {
        return schema.tables().stream().map(table -> table.name().toString()).collect(toSet());
    }

    private static boolean startsAnyAtLatest(DiscoveryConfig discover) {
        return Stream.concat(Stream.of(discover.defaults()), discover.overrides().stream())
                .anyMatch(template -> startsAtLatest(template.sample()));
    }

    private static boolean startsAtLatest(TableConfig table) {
        return table.publish().filter(publish -> publish.from() == Start.LATEST).isPresent();
    }
}

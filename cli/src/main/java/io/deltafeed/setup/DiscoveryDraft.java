package io.deltafeed.setup;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.core.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Writes schemas that find their tables, one for each folder or schema in which a survey has found some. */
record DiscoveryDraft(boolean published, List<String> wantedKeys, boolean isOfShare) {

    String schemas(Survey survey) {
        Map<String, List<FoundTable>> byParent =
                survey.tables().stream().collect(groupingBy(FoundTable::parent, LinkedHashMap::new, toList()));
        if (byParent.isEmpty()) {
            List<String> parents = CatalogName.parse(survey.root()).map(CatalogName::schema).stream()
                    .toList();
            return schema(schemaName(new TableNames().next(parents, "")), survey.root(), List.of());
        }
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        StringBuilder yaml = new StringBuilder();
        byParent.forEach((parent, tables) ->
                yaml.append(schema(unique(schemaName(tables.get(0).name()), taken), parent, tables)));
        return yaml.toString();
    }

    /** It is part of each topic's name, and Kafka takes only ASCII. */
    private String schemaName(TableName ofTable) {
        return published ? TableNames.ascii(ofTable.schema()).replaceFirst("^[_-]*$", "tables") : ofTable.schema();
    }

    private String schema(String name, String location, List<FoundTable> tables) {
        boolean havePrimaryKeys = !tables.isEmpty()
                && tables.stream().noneMatch(table -> table.entry().primaryKey().isEmpty());
        TableDraft draft = new TableDraft(published, wantedKeys, !wantedKeys.isEmpty() || havePrimaryKeys, isOfShare);
        String entries = entries(name, tables, draft);
        return """
                - name: %s
                  discover:   # whoever can create a table there shares it
                    location: %s
                    # exclude: ["tmp_*"]
                    intervalSeconds: 60
                    defaults:
                """.formatted(YamlText.scalar(name), YamlText.scalar(location))
                + draft.defaults().indent(6)
                + (entries.isEmpty()
                        ? ""
                        : "  tables:   # only those that need more than the defaults\n" + entries.indent(4));
    }

    /** A table that discovery would leave out for its name is listed, under a name that none of the others has. */
    private String entries(String schema, List<FoundTable> tables, TableDraft draft) {
        Map<String, Long> spellings = tables.stream()
                .collect(groupingBy(
                        table -> table.entry().name(), () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER), counting()));
        Predicate<String> isAllowed = published ? name -> name.matches("[\\w-]{1,100}") : TableTemplate::allowsName;
        Predicate<String> isDiscovered = isAllowed.and(name -> spellings.getOrDefault(name, 0L) == 1);
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        spellings.keySet().stream().filter(isDiscovered).forEach(taken::add);
        return tables.stream()
                .map(table -> isDiscovered.test(table.entry().name())
                        ? draft.override(table.withName(new TableName(
                                TableNames.SHARE, schema, table.entry().name())))
                        : draft.whole(table.withName(new TableName(
                                TableNames.SHARE, schema, unique(table.name().table(), taken)))))
                .collect(joining());
    }

    private static String unique(String wanted, Set<String> taken) {
        String name = wanted;
        for (int number = 2; !taken.add(name); number++) {
            name = wanted + "_" + number;
        }
        return name;
    }
}

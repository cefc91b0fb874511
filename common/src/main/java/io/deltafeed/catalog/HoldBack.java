package io.deltafeed.catalog;

import io.deltafeed.config.Guard;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * While a guard matches no table, its name may be misspelt or its table renamed. So each found table that has a column
 * of its policy, and no rule for that column, is held back.
 */
final class HoldBack {
    private final List<Guard> unmatched;
    private final Map<String, List<String>> guardedColumns;

    /** By a table's own guard. All the tables without one have the same policy. */
    private final Map<Optional<Guard>, Map<String, Guard>> exposedColumns = new HashMap<>();

    HoldBack(List<Guard> unmatched, Map<String, List<String>> guardedColumns) {
        this.unmatched = unmatched;
        this.guardedColumns = guardedColumns;
    }

    /** A table that has none of those columns now goes on, up to the first version that has one. */
    LocatedTable apply(TableConfig config, TableEntry table, Optional<Guard> own) {
        Map<String, Guard> exposed = exposedColumns.computeIfAbsent(own, first -> exposedBy(config, own));
        List<String> present = guardedColumns.getOrDefault(table.name(), List.of());
        return exposed.entrySet().stream()
                .filter(column -> present.contains(column.getKey()))
                .findFirst()
                .map(column -> new LocatedTable(config, reason(column.getKey(), column.getValue())))
                .orElseGet(() -> new LocatedTable(
                        config.heldBackBy(List.copyOf(exposed.keySet())), new LocatedTable.Known(table)));
    }

    private Map<String, Guard> exposedBy(TableConfig config, Optional<Guard> own) {
        Map<String, Guard> exposed = new LinkedHashMap<>();
        for (Guard guard : unmatched) {
            guard.columnsExposedBy(config.policy()).stream()
                    .filter(column -> own.isEmpty() || !own.get().hasRuleFor(column))
                    .forEach(column -> exposed.putIfAbsent(column, guard));
        }
        return exposed;
    }

    private static LocatedTable.Unknown reason(String column, Guard guard) {
        return new LocatedTable.Unknown(
                ErrorCode.POLICY_MISMATCH,
                "It is held back: it has the column '%s', and the entry %s, whose policy names that column, matches no table. Correct that entry, or remove it if its table is gone."
                        .formatted(column, guard.entry()));
    }
}

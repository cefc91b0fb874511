package io.deltafeed.setup;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reports what listing the tables has found amiss. */
final class DiscoveryCheck {
    private DiscoveryCheck() {}

    static void run(Inventory inventory, Consumer<Finding> report) {
        for (Notice notice : inventory.notices()) {
            report.accept(
                    notice.kind() == Notice.Kind.FAILED
                            ? Finding.fail(notice.subject(), notice.text())
                            : Finding.warn(notice.subject(), notice.text()));
        }
        if (inventory.config().tables().isEmpty()) {
            report.accept(
                    Finding.warn(
                            "shares",
                            inventory.declared().discoveries().isEmpty()
                                    ? "There is no table. List some under 'shares'."
                                    : "No table has been found. 'discover' looks only directly in its folder or schema, and only at what it may see."));
        }
        warnOfBypassedPolicies(inventory, report);
    }

    /** An entry under another name does not hide a table from discovery. */
    private static void warnOfBypassedPolicies(Inventory inventory, Consumer<Finding> report) {
        List<TableConfig> listed = inventory.declared().tables();
        Set<TableName> listedNames = listed.stream().map(TableConfig::name).collect(Collectors.toSet());
        Map<String, TableConfig> guarded = listed.stream()
                .filter(table -> table.policy().hasRules())
                .collect(Collectors.toMap(TableConfig::location, table -> table, (first, second) -> first));
        for (TableConfig table : inventory.config().tables()) {
            TableConfig twin = guarded.get(table.location());
            if (twin != null
                    && !listedNames.contains(table.name())
                    && !table.policy().hasRules()) {
                report.accept(Finding.warn(
                        table.name(),
                        "It is discovered without a policy, and is the same table as " + twin.name()
                                + ", which has one. If that is not meant, add it to 'exclude'."));
            }
        }
    }
}

package io.deltafeed.catalog;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what is new in each inventory, once. */
final class InventoryLog implements Consumer<Inventory> {
    private static final Logger LOG = LoggerFactory.getLogger(InventoryWatch.class);
    private static final int MAX_NAMES_SHOWN = 10;

    private Set<Notice> notices = Set.of();
    private Set<TableName> found = Set.of();

    @Override
    public void accept(Inventory inventory) {
        inventory.notices().stream()
                .filter(notice -> !notices.contains(notice))
                .forEach(notice -> LOG.warn("{}", notice));
        if (inventory.count(Notice.Kind.FAILED) == 0
                && notices.stream().anyMatch(notice -> notice.kind() == Notice.Kind.FAILED)) {
            LOG.info("Every listing of tables works again");
        }
        notices = Set.copyOf(inventory.notices());

        Set<TableName> listed = namesIn(inventory.declared());
        Set<TableName> all = namesIn(inventory.config());
        Set<TableName> now = without(all, listed);
        report("Found", without(now, found));
        report("No longer sharing", without(found, all));
        found = now;
    }

    private static Set<TableName> namesIn(Config config) {
        return config.tables().stream().map(TableConfig::name).collect(Collectors.toSet());
    }

    private static Set<TableName> without(Set<TableName> names, Set<TableName> others) {
        return names.stream().filter(name -> !others.contains(name)).collect(Collectors.toSet());
    }

    private static void report(String event, Set<TableName> names) {
        if (!names.isEmpty()) {
            String shown = names.stream()
                    .map(TableName::toString)
                    .sorted()
                    .limit(MAX_NAMES_SHOWN)
                    .collect(Collectors.joining(", "));
            LOG.info(
                    "{} {}{}",
                    event,
                    shown,
                    names.size() > MAX_NAMES_SHOWN ? " and " + (names.size() - MAX_NAMES_SHOWN) + " more" : "");
        }
    }
}

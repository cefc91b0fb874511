package io.deltafeed.setup;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Notice;
import java.util.function.Consumer;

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
    }
}

package io.deltafeed.cli;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.storage.Stores;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Ends a long read of a configured table once the file says that other rows may leave. Going on under a new policy would
 * not do, since the events that are already printed would then be out of date.
 */
final class SettingsWatch implements AutoCloseable {
    private final TableConfig table;
    private final Stores stores;
    private final DeltaTables logs;
    private final AtomicReference<@Nullable Config> unchecked = new AtomicReference<>();
    private final Optional<ConfigReloader> reloader;
    private final Optional<CatalogWatch> catalog;

    SettingsWatch(NamedTable named, ConfigOption option, Stores stores, DeltaTables logs) {
        this.table = named.config();
        this.stores = stores;
        this.logs = logs;
        this.reloader = named.namedBy().map(loaded -> option.watch(loaded, unchecked::set, rejection -> {}));
        this.catalog = named.catalog().map(settings -> new CatalogWatch(settings, table.location(), stores, logs));
    }

    /**
     * Costs nothing while the file is unchanged. The reader's own thread calls it, so no event leaves while the table is
     * looked up. After a transient fault the next call looks again.
     */
    void requireUnchanged() {
        catalog.ifPresent(CatalogWatch::requireAllowed);
        Config changed = unchecked.get();
        if (changed == null) {
            return;
        }
        String name = table.name().toString();
        Inventory inventory = Lake.read(changed, stores, logs, name);
        TableConfig now = inventory.config().table(name).orElse(null);
        if (now == null) {
            inventory.requireComplete();
            throw ErrorCode.INVALID_CONFIGURATION.error("The configuration no longer has the table " + name + "."
                    + inventory.whyMissing().map(notice -> " " + notice.text()).orElse(""));
        }
        // While its catalog is away, a table lacks the keys that the catalog gives. This then fails with that cause.
        inventory.logOf(now).head();
        if (!now.policy().equals(table.policy())
                || !RowOptions.of(now).keys().equals(RowOptions.of(table).keys())) {
            throw ErrorCode.POSITION_UNSAFE.error(
                    "The configuration has changed the policy or the keys of " + name + ".");
        } else if (!now.location().equals(table.location()) || now.startVersion() != table.startVersion()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "The configuration has changed the location or the startVersion of " + name
                            + ". Run the command again.");
        }
        unchecked.compareAndSet(changed, null);
    }

    @Override
    public void close() {
        reloader.ifPresent(ConfigReloader::close);
    }
}

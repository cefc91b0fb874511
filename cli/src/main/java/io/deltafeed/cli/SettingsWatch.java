package io.deltafeed.cli;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Ends a long read of a configured table once the file says that other rows may leave. Going on under a new policy would
 * not do, since the events that are already printed would then be out of date.
 */
final class SettingsWatch implements AutoCloseable {
    private final NamedTable named;
    private final Lake lake;
    private final AtomicReference<@Nullable Config> unchecked = new AtomicReference<>();
    private final Optional<ConfigReloader> reloader;
    private long catalogAskedNanos = System.nanoTime();

    SettingsWatch(NamedTable named, ConfigOption option, Lake lake) {
        this.named = named;
        this.lake = lake;
        this.reloader = named.namedBy().map(loaded -> option.watch(loaded, unchecked::set, rejection -> {}));
    }

    /**
     * Costs nothing while the file is unchanged. The reader's own thread calls it, so no event leaves while the table is
     * looked up. After a transient fault the next call looks again.
     */
    void requireUnchanged() {
        named.checkInterval().ifPresent(this::requireAllowed);
        Config changed = unchecked.get();
        if (changed == null) {
            return;
        }
        TableConfig table = named.config();
        String name = table.name().toString();
        Inventory inventory = lake.read(changed, name);
        TableConfig now = inventory.config().table(name).orElse(null);
        if (now == null) {
            inventory.requireComplete();
            throw ErrorCode.INVALID_CONFIGURATION.error("The configuration no longer has the table " + name + "."
                    + inventory.whyMissing().map(notice -> " " + notice.text()).orElse(""));
        }
        // While its catalog is away, a table lacks the keys that the catalog gives. This then fails with that cause.
        inventory.logOf(now).head();
        if (!now.policy().equals(table.policy())
                || !now.rowOptions().keys().equals(table.rowOptions().keys())) {
            throw ErrorCode.POSITION_UNSAFE.error(
                    "The configuration has changed the policy or the keys of " + name + ".");
        } else if (!now.location().equals(table.location()) || now.startVersion() != table.startVersion()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "The configuration has changed the location or the startVersion of " + name
                            + ". Run the command again.");
        }
        unchecked.compareAndSet(changed, null);
    }

    /** With credentials of its own, the command would not notice that the catalog no longer allows the read. */
    private void requireAllowed(Duration checkInterval) {
        if (System.nanoTime() - catalogAskedNanos >= checkInterval.toNanos()) {
            try {
                named.sources().find(CatalogName.ofTable(named.config().location()));
            } catch (DeltafeedException e) {
                // While the catalog is away its last answer holds, as in the services.
                if (!e.isPassing()) {
                    throw e;
                }
            }
            catalogAskedNanos = System.nanoTime();
        }
    }

    @Override
    public void close() {
        reloader.ifPresent(ConfigReloader::close);
    }
}

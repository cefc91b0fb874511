package io.deltafeed.cli;

import io.deltafeed.catalog.Sources;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.storage.Stores;
import java.time.Duration;
import java.util.Optional;

/** Ends a long read once the catalog no longer allows it. With credentials of its own, the command would not notice. */
final class CatalogWatch {
    private final Sources sources;
    private final CatalogName name;
    private final Duration interval;
    private long askedNanos = System.nanoTime();

    CatalogWatch(UnityCatalogConfig catalog, String location, Stores stores, DeltaTables logs) {
        this.sources = new Sources(Optional.of(catalog), stores, logs);
        this.name = CatalogName.ofTable(location);
        this.interval = catalog.checkInterval();
    }

    /** Asks the catalog if that is due. While the catalog is away its last answer holds, as in the services. */
    void requireAllowed() {
        if (System.nanoTime() - askedNanos < interval.toNanos()) {
            return;
        }
        try {
            sources.find(name);
        } catch (DeltafeedException e) {
            if (!e.isPassing()) {
                throw e;
            }
        }
        askedNanos = System.nanoTime();
    }
}

package io.deltafeed.catalog;

import io.deltafeed.config.GlueConfig;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.remote.Resolver;
import io.deltafeed.sharing.SharingClient;
import io.deltafeed.sharing.SharingServer;
import io.deltafeed.sharing.SharingSettings;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A process's connections to catalogs and shares, which outlast a change of the configuration. Thread-safe. */
final class CatalogClients implements AutoCloseable {
    private final HttpClients http = new HttpClients();
    private final SharingClient sharing;
    private final Map<GlueConfig, GlueCatalog> glue = new ConcurrentHashMap<>();

    CatalogClients(Resolver resolver) {
        this.sharing = new SharingClient(resolver, http);
    }

    UnityCatalog unity(UnityCatalogConfig config) {
        return new UnityCatalog(config, http, InstantSource.system());
    }

    TableCatalog glue(GlueConfig config) {
        return glue.computeIfAbsent(config, GlueCatalog::new);
    }

    SharingServer share(String profileFile, SharingSettings settings) {
        return sharing.serverOf(profileFile, settings);
    }

    @Override
    public void close() {
        try (http;
                sharing) {
            glue.values().forEach(GlueCatalog::close);
        }
    }
}

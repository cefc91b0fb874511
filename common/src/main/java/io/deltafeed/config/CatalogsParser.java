package io.deltafeed.config;

import io.deltafeed.sharing.SharingSettings;
import java.time.Duration;

/** Reads the sections that say how named tables are reached. */
final class CatalogsParser {
    private CatalogsParser() {}

    static Catalogs parse(Section root) {
        return new Catalogs(
                root.get("unityCatalog").optional(UnityCatalogParser::parse),
                glue(root.get("glue").section(Keys.GLUE)),
                shares(root.get(SharingSettings.SECTION).section(Keys.REMOTE_SHARES)));
    }

    private static GlueConfig glue(Section glue) {
        return new GlueConfig(
                StorageParser.region(glue),
                glue.get("endpoint").optional(Setting::baseUrl),
                glue.get("catalogId").optional(Setting::text),
                StorageParser.keys(glue),
                glue.get("checkIntervalSeconds")
                        .optional(Setting::seconds)
                        .orElse(GlueConfig.DEFAULTS.checkInterval()));
    }

    private static SharingSettings shares(Section shares) {
        int least = (int) SharingSettings.LEAST_POLL_INTERVAL.toSeconds();
        return new SharingSettings(
                Duration.ofSeconds(shares.get("pollIntervalSeconds")
                        .integer(least, (int) Duration.ofDays(1).toSeconds(), least)),
                shares.get("privateHosts").list().stream()
                        .map(CatalogsParser::host)
                        .toList(),
                shares.get("caFile").optional(Setting::path));
    }

    /** A star at the end would also match a name that someone else has registered. */
    private static String host(Setting entry) {
        if (!entry.text().matches("(\\*\\.)?[\\w.:\\[\\]-]+(/\\d{1,3})?")) {
            throw entry.error("must be one host, domain, address or range, such as minio.internal or 10.2.0.0/16");
        }
        return entry.text();
    }
}

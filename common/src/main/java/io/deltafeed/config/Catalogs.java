package io.deltafeed.config;

import io.deltafeed.sharing.SharingSettings;
import java.time.Duration;
import java.util.Optional;

/** How the tables are reached that have a {@link CatalogName} as their location. */
public record Catalogs(Optional<UnityCatalogConfig> unity, GlueConfig glue, SharingSettings shares) {
    public static final Catalogs DEFAULTS =
            new Catalogs(Optional.empty(), GlueConfig.DEFAULTS, SharingSettings.DEFAULTS);

    public Catalogs withUnity(Optional<UnityCatalogConfig> other) {
        return new Catalogs(other, glue, shares);
    }

    /** How often its catalog is asked again about a table. It is empty for a location that needs no look-up. */
    public Optional<Duration> checkIntervalOf(String location) {
        return CatalogName.kindOf(location).flatMap(kind -> switch (kind) {
            case UNITY -> unity.map(UnityCatalogConfig::checkInterval);
            case GLUE -> Optional.of(glue.checkInterval());
            case SHARE -> Optional.empty();
        });
    }
}

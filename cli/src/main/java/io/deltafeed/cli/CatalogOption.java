package io.deltafeed.cli;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.setup.ConfigDraft;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --catalog} option, as a mixin. */
final class CatalogOption {
    @Option(
            names = "--catalog",
            paramLabel = "URL",
            description = "The Unity Catalog that a uc:// name is in. Its token, if it needs one, comes from "
                    + ConfigDraft.CATALOG_TOKEN_VARIABLE + ".")
    private @Nullable String url;

    /** The token is no option, since other users of the machine can see a command's arguments. */
    Optional<UnityCatalogConfig> given() {
        Optional<Secret> token = Optional.ofNullable(System.getenv(ConfigDraft.CATALOG_TOKEN_VARIABLE))
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .map(Secret::new);
        return Optional.ofNullable(url).map(address -> UnityCatalogConfig.of(address, token));
    }

    /** The given catalog, or else the configured one. A name in a catalog needs either. */
    Optional<UnityCatalogConfig> forLocation(String location, Optional<UnityCatalogConfig> configured) {
        Optional<UnityCatalogConfig> catalog = given().or(() -> configured);
        if (catalog.isEmpty() && CatalogName.isOf(CatalogName.Kind.UNITY, location)) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "A name that starts with uc:// needs its catalog's address. Add --catalog https://uc.example.com.");
        }
        return catalog.filter(unused -> CatalogName.isOf(CatalogName.Kind.UNITY, location));
    }
}

package io.deltafeed.config;

import io.deltafeed.remote.OAuthClient;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads {@code unityCatalog}. */
final class UnityCatalogParser {
    /** The scope that Databricks asks for. */
    private static final String USUAL_SCOPE = "all-apis";

    private UnityCatalogParser() {}

    static UnityCatalogConfig parse(Setting setting) {
        Section catalog = setting.section(Keys.CATALOG);
        return new UnityCatalogConfig(
                UnityCatalogConfig.withoutApiPath(catalog.get("url").baseUrl()),
                login(catalog),
                catalog.get("caFile").optional(Setting::path),
                catalog.get("credentials").choice(UnityCatalogConfig.Credentials.VENDED),
                catalog.get("checkIntervalSeconds")
                        .optional(Setting::seconds)
                        .orElse(UnityCatalogConfig.USUAL_CHECK_INTERVAL));
    }

    private static Optional<UnityCatalogConfig.Login> login(Section catalog) {
        Setting token = catalog.get("token");
        if (Stream.of("tokenEndpoint", "clientId", "clientSecret")
                .noneMatch(key -> catalog.get(key).hasValue())) {
            return token.optional(given -> new UnityCatalogConfig.Token(given.headerSecret()));
        } else if (token.hasValue()) {
            throw token.error("cannot stand beside 'tokenEndpoint', 'clientId' and 'clientSecret'. Give one login");
        }
        Setting scope = catalog.get("scope");
        return Optional.of(new UnityCatalogConfig.Client(new OAuthClient(
                catalog.get("tokenEndpoint").url(),
                catalog.get("clientId").text(),
                catalog.get("clientSecret").secret(),
                scope.isWritten() ? scope.textOrEmpty() : USUAL_SCOPE)));
    }
}

package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.OAuthClient;
import io.deltafeed.storage.StorageEntry;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A Unity Catalog server, or a Databricks workspace.
 *
 * @param url without the path of the API
 * @param login empty for a catalog that asks for none
 * @param caFile PEM certificates to trust in place of the JDK's
 * @param checkInterval how often the catalog is asked again what a table's name points at
 */
public record UnityCatalogConfig(
        URI url, Optional<Login> login, Optional<Path> caFile, Credentials credentials, Duration checkInterval) {
    public static final String API_PATH = "/api/2.1/unity-catalog";
    static final Duration USUAL_CHECK_INTERVAL = Duration.ofSeconds(10);

    /** With the usual settings. Fails with {@code INVALID_REQUEST}. */
    public static UnityCatalogConfig of(String url, Optional<Secret> token) {
        URI parsed = StorageEntry.Endpoints.parse(url.strip())
                .orElseThrow(() -> ErrorCode.INVALID_REQUEST.error(
                        "The catalog's address must be a URL such as https://uc.example.com."));
        if (token.filter(given -> !given.fitsHeader()).isPresent()) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "The catalog's token must be printable ASCII, since it travels in an HTTP header.");
        }
        return new UnityCatalogConfig(
                withoutApiPath(parsed),
                token.map(Token::new),
                Optional.empty(),
                Credentials.VENDED,
                USUAL_CHECK_INTERVAL);
    }

    /** People paste the address with the API's path as often as without. */
    static URI withoutApiPath(URI url) {
        return URI.create(url.toString().replaceFirst(Pattern.quote(API_PATH) + "$", ""));
    }

    public sealed interface Login {}

    public record Token(Secret token) implements Login {}

    public record Client(OAuthClient client) implements Login {}

    /** Whose credentials read a table's files. */
    public enum Credentials {
        /** Those that the catalog gives out for the table. */
        VENDED,
        /** Those of a {@code storage} entry or of the environment, as for any location. */
        OWN
    }
}

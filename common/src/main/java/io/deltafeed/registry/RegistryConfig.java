package io.deltafeed.registry;

import io.deltafeed.core.Secret;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * A schema registry that speaks Confluent's API.
 *
 * @param url without a slash at its end
 * @param headers sent with each request, the login among them
 * @param caFile PEM certificates to trust in place of the JDK's
 * @param autoRegister false if schemas are only looked up
 */
public record RegistryConfig(URI url, Map<String, Secret> headers, Optional<Path> caFile, boolean autoRegister) {
    public RegistryConfig {
        headers = Map.copyOf(headers);
    }
}

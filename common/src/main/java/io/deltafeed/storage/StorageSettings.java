package io.deltafeed.storage;

import io.deltafeed.core.SigningKey;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;

/**
 * What {@link Stores} are made from. Start with {@link #defaults()}.
 *
 * @param baseDirectory where relative locations start
 * @param localUrlBase the query service's public URL with its endpoint, such as {@code https://host/delta-sharing}
 */
public record StorageSettings(
        Path baseDirectory, Duration urlLifetime, String localUrlBase, SigningKey signingKey, Clock clock) {

    /** The current folder, URLs that last an hour, and a random signing key. */
    public static StorageSettings defaults() {
        return new StorageSettings(
                Path.of(""),
                Duration.ofHours(1),
                "http://127.0.0.1:8080/delta-sharing",
                new SigningKey(SigningKey.randomSecret()),
                Clock.systemUTC());
    }

    public StorageSettings withBaseDirectory(Path directory) {
        return new StorageSettings(directory, urlLifetime, localUrlBase, signingKey, clock);
    }

    public StorageSettings withUrlLifetime(Duration lifetime) {
        return new StorageSettings(baseDirectory, lifetime, localUrlBase, signingKey, clock);
    }

    public StorageSettings withLocalUrls(String base, SigningKey key) {
        return new StorageSettings(baseDirectory, urlLifetime, base, key, clock);
    }

    public StorageSettings withClock(Clock newClock) {
        return new StorageSettings(baseDirectory, urlLifetime, localUrlBase, signingKey, newClock);
    }
}

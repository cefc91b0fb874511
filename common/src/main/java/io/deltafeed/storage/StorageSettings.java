package io.deltafeed.storage;

import io.deltafeed.core.SigningKey;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * What {@link Stores} are made from. Start with {@link #defaults()}.
 *
 * @param entries for a location, the one with the longest prefix counts
 * @param baseDirectory where relative locations start, and where {@code core-site.xml} is looked for first
 * @param localUrlBase the query service's public URL with its endpoint, such as {@code https://host/delta-sharing}
 */
public record StorageSettings(
        List<StorageEntry> entries,
        Path baseDirectory,
        Duration urlLifetime,
        String localUrlBase,
        SigningKey signingKey,
        Clock clock) {
    private static final SigningKey KEY_OF_THIS_PROCESS = new SigningKey(SigningKey.randomSecret());

    public StorageSettings {
        entries = List.copyOf(entries);
    }

    /** The clouds' usual credentials, the current folder, URLs that last an hour, and a key that ends with the process. */
    public static StorageSettings defaults() {
        return new StorageSettings(
                List.of(),
                Path.of(""),
                Duration.ofHours(1),
                "http://127.0.0.1:8080/delta-sharing",
                KEY_OF_THIS_PROCESS,
                Clock.systemUTC());
    }

    public StorageSettings withEntries(List<StorageEntry> newEntries) {
        return new StorageSettings(newEntries, baseDirectory, urlLifetime, localUrlBase, signingKey, clock);
    }

    public StorageSettings withBaseDirectory(Path directory) {
        return new StorageSettings(entries, directory, urlLifetime, localUrlBase, signingKey, clock);
    }

    public StorageSettings withUrlLifetime(Duration lifetime) {
        return new StorageSettings(entries, baseDirectory, lifetime, localUrlBase, signingKey, clock);
    }

    public StorageSettings withLocalUrls(String base, SigningKey key) {
        return new StorageSettings(entries, baseDirectory, urlLifetime, base, key, clock);
    }

    public StorageSettings withClock(Clock newClock) {
        return new StorageSettings(entries, baseDirectory, urlLifetime, localUrlBase, signingKey, newClock);
    }
}

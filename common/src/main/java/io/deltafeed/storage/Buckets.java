package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.azure.AzureAccess;
import io.deltafeed.storage.azure.AzureBucket;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.cloud.OpenBucket;
import io.deltafeed.storage.gcs.GcsBucket;
import io.deltafeed.storage.s3.S3Access;
import io.deltafeed.storage.s3.S3Bucket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The open buckets. Tables that reach one in the same way share its connections and credentials. No cloud's classes
 * are loaded before a table there is used.
 *
 * <p>A client whose {@code storage} entry a reload has replaced is retired. Work from before the reload may go on using
 * it; once it has not been used for a minute, the next request to any bucket closes it.
 */
final class Buckets implements AutoCloseable {
    // Work that is under way pauses between its requests, and should not have to connect again for each.
    private static final Duration IDLE_BEFORE_CLOSING = Duration.ofMinutes(1);

    private final Map<String, String> environment;
    private final Map<Key, Client> open = new HashMap<>();
    private StorageSettings newest;
    private boolean closed;

    private record Key(Location bucket, Optional<StorageEntry> entry, Path baseDirectory, boolean isAnonymous) {
        boolean belongsTo(StorageSettings settings) {
            return baseDirectory.equals(settings.baseDirectory())
                    && entry.map(settings.entries()::contains).orElse(true);
        }
    }

    private static final class Client {
        final Bucket bucket;
        final Set<Object> holders = new HashSet<>();
        Instant lastUse;
        boolean retired;

        Client(Bucket bucket, Instant now, boolean retired) {
            this.bucket = bucket;
            this.lastUse = now;
            this.retired = retired;
        }
    }

    Buckets(StorageSettings settings, Map<String, String> environment) {
        this.newest = settings;
        this.environment = environment;
    }

    synchronized void reload(StorageSettings changed) {
        newest = changed;
        open.forEach((key, client) -> client.retired = !key.belongsTo(changed));
    }

    /** With deltafeed's own credentials. */
    OpenBucket open(Location root, StorageSettings settings) {
        return open(root, settings, false);
    }

    /** For tables that bring their own credentials. */
    OpenBucket openAnonymously(Location root, StorageSettings settings) {
        return open(root, settings, true);
    }

    static Optional<StorageEntry> entryFor(Location root, StorageSettings settings) {
        return settings.entries().stream()
                .filter(candidate -> candidate.prefix().covers(root))
                .max(Comparator.comparingInt(candidate -> candidate.prefix().length()));
    }

    private OpenBucket open(Location root, StorageSettings settings, boolean isAnonymous) {
        removeIdleRetired().forEach(Bucket::close);
        Key key = new Key(
                new Location(root.scheme(), root.authority(), ""),
                entryFor(root, settings),
                settings.baseDirectory(),
                isAnonymous);
        OpenBucket opened = useIfOpen(key);
        while (opened == null) {
            // Outside the lock, so that an outage makes callers fail side by side, not one after another.
            Bucket connected = connect(key);
            if (!addIfAbsent(key, connected)) {
                connected.close();
            }
            opened = useIfOpen(key);
        }
        return opened;
    }

    private synchronized @Nullable OpenBucket useIfOpen(Key key) {
        if (closed) {
            throw ErrorCode.STORAGE_UNAVAILABLE.error("Storage has been closed, since deltafeed is stopping.");
        }
        Client client = open.get(key);
        if (client == null) {
            return null;
        }
        Object holder = new Object();
        client.holders.add(holder);
        return new OpenBucket(client.bucket, () -> release(client, holder));
    }

    private synchronized boolean addIfAbsent(Key key, Bucket bucket) {
        Client client = new Client(bucket, newest.clock().instant(), !key.belongsTo(newest));
        return !closed && open.putIfAbsent(key, client) == null;
    }

    private synchronized void release(Client client, Object holder) {
        client.holders.remove(holder);
        client.lastUse = newest.clock().instant();
    }

    private synchronized List<Bucket> removeIdleRetired() {
        Instant idleSince = newest.clock().instant().minus(IDLE_BEFORE_CLOSING);
        return remove(client -> client.retired && client.holders.isEmpty() && client.lastUse.isBefore(idleSince));
    }

    /** The caller closes the buckets outside the lock, since closing may wait for a socket. */
    private synchronized List<Bucket> remove(Predicate<Client> unwanted) {
        List<Client> removed = open.values().stream().filter(unwanted).toList();
        open.values().removeAll(removed);
        return removed.stream().map(client -> client.bucket).toList();
    }

    private Bucket connect(Key key) {
        Location bucket = key.bucket();
        CoreSite site = CoreSite.find(key.baseDirectory(), environment);
        return switch (bucket.scheme()) {
            case Location.S3 -> {
                S3Access access = S3Access.of(
                        bucket.authority(), key.entry().map(StorageEntry.S3.class::cast), site, environment);
                yield S3Bucket.connect(bucket, key.isAnonymous() ? access.withoutCredentials() : access, environment);
            }
            case Location.GCS -> {
                Optional<StorageEntry.Gcs> entry = key.entry().map(StorageEntry.Gcs.class::cast);
                yield key.isAnonymous()
                        ? GcsBucket.withoutCredentials(bucket, entry)
                        : connectToGoogle(bucket, entry, site);
            }
            default -> {
                AzureAccess access =
                        AzureAccess.of(bucket, key.entry().map(StorageEntry.Azure.class::cast), site, environment);
                yield key.isAnonymous() ? AzureBucket.withoutCredentials(access) : AzureBucket.connect(bucket, access);
            }
        };
    }

    /** With HMAC keys, Google's buckets answer as any other server like S3 does. */
    private static Bucket connectToGoogle(Location bucket, Optional<StorageEntry.Gcs> entry, CoreSite site) {
        Optional<StorageEntry.AccessKeys> hmac = entry.flatMap(StorageEntry.Gcs::keys);
        if (hmac.isEmpty()) {
            return GcsBucket.connect(bucket, entry, site);
        }
        S3Access access = S3Access.ofKeys(GcsBucket.endpointsOf(entry), GcsBucket.REGION, hmac.get());
        return S3Bucket.connect(bucket, access, Map.of());
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        remove(client -> true).forEach(Bucket::close);
    }
}

package io.deltafeed.storage.cloud;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Threads;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.spi.UriPaths;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;

/**
 * Listens to the JSON files that are written to a bucket of MinIO, on one connection for all its tables. MinIO drops
 * events when it is busy or out of reach, so these only shorten the wait for a poll. Thread-safe.
 */
final class MinioEvents implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MinioEvents.class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
    private static final int NOT_IMPLEMENTED = 501;

    /** The pings keep a quiet connection from timing out. Another server takes this for a listing, which is kept short. */
    private static final Map<String, String> QUERY =
            Map.of("events", "s3:ObjectCreated:*", "suffix", ".json", "ping", "5", "max-keys", "1");

    private final ObjectRequests requests;

    /** By the keys that the files of their folder start with. */
    private final Map<String, Set<Subscription>> subscriptions = new HashMap<>();

    private @Nullable Thread thread;
    private volatile boolean hasEnded;

    MinioEvents(ObjectRequests requests) {
        this.requests = requests;
    }

    /** Empty once the server has shown that it is not MinIO, or has refused. */
    synchronized Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        if (hasEnded) {
            return Optional.empty();
        }
        Subscription subscription = new Subscription(UriPaths.prefixOf(folder.path()), onChange);
        subscriptions
                .computeIfAbsent(subscription.prefix, absent -> new HashSet<>())
                .add(subscription);
        if (thread == null) {
            thread = Threads.named("bucket-events")
                    .newThread(() -> run(new Location(folder.scheme(), folder.authority(), "")));
            thread.start();
        }
        return Optional.of(subscription);
    }

    /** The thread may be waiting for a socket, and then ends when the bucket's connections are closed. */
    @Override
    public synchronized void close() {
        hasEnded = true;
        Optional.ofNullable(thread).ifPresent(Thread::interrupt);
    }

    private void run(Location bucket) {
        try {
            while (!hasEnded && listen(bucket)) {
                Thread.sleep(RETRY_DELAY.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        hasEnded = true;
    }

    /** Returns when the connection ends, and says whether another is worth a try. */
    private boolean listen(Location bucket) {
        try {
            return requests.send(requests.aboutBucket(QUERY), bucket, Set.of(NOT_IMPLEMENTED), this::passOnEvents)
                    .orElse(false);
        } catch (DeltafeedException e) {
            LOG.debug("The events of {} cannot be heard: {}", bucket, e.getMessage());
            return e.isPassing() || e.code() == ErrorCode.TABLE_NOT_FOUND;
        }
    }

    /** Returns false if the answer is no stream of events. */
    private boolean passOnEvents(ObjectRequests.Response response) throws IOException {
        try {
            if (!response.header("Content-Type").startsWith("text/event-stream")) {
                return false;
            }
            MappingIterator<JsonNode> messages =
                    Json.MAPPER.readerFor(JsonNode.class).readValues(response.body());
            while (!hasEnded && messages.hasNextValue()) {
                for (JsonNode event : messages.nextValue().path("Records")) {
                    subscribersOf(event.at("/s3/object/key").asString("")).forEach(each -> each.onChange.run());
                }
            }
            return true;
        } catch (JacksonException e) {
            throw new IOException("The stream of events broke off.", e);
        } finally {
            response.body().abort();
        }
    }

    private synchronized List<Subscription> subscribersOf(String key) {
        return List.copyOf(subscriptions.getOrDefault(key.substring(0, key.lastIndexOf('/') + 1), Set.of()));
    }

    private final class Subscription implements TableFiles.Watch {
        private final String prefix;
        private final Runnable onChange;

        Subscription(String prefix, Runnable onChange) {
            this.prefix = prefix;
            this.onChange = onChange;
        }

        @Override
        public boolean mayMissChanges() {
            return true;
        }

        @Override
        public void close() {
            synchronized (MinioEvents.this) {
                Set<Subscription> sharing = subscriptions.get(prefix);
                if (sharing != null && sharing.remove(this) && sharing.isEmpty()) {
                    subscriptions.remove(prefix);
                }
            }
        }
    }
}

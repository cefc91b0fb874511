package io.deltafeed.server.login;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.server.http.Refusal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One issuer's public keys. Nimbus's own cache would make each request wait for a silent issuer, and its rate limit
 * cannot tell a key that is unknown from one that it may not ask for yet. Thread-safe.
 *
 * <pre>
 * a token's key is         the request
 * known and fresh          goes on
 * known and stale          waits for a fetch, and goes on with the stale key if that fails
 * unknown, or too old      waits for a fetch that begins after it came; gets 401 without the key, or 503 if that fails
 * </pre>
 *
 * Once a request has waited in vain, no other waits until a fetch has succeeded.
 */
final class IssuerKeys {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final Duration FRESH = Duration.ofMinutes(5);
    private static final Duration USABLE = Duration.ofHours(1);

    /** Anyone can send a token with an unknown key, so this is the most that they can make the issuer do. */
    private static final Duration BETWEEN_FETCHES = Duration.ofSeconds(1);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

    /** A small part of the server's threads. */
    private static final int MAX_WAITING = 32;

    private record Fetched(JWKSet keys, Instant time) {}

    private final Issuer issuer;
    private final Clock clock;
    private final ScheduledThreadPoolExecutor fetcher = new ScheduledThreadPoolExecutor(1, Threads.named("issuer"));
    private final Semaphore waiting = new Semaphore(MAX_WAITING);
    private volatile Fetched fetched = new Fetched(new JWKSet(), Instant.EPOCH);
    private volatile boolean isSilent;

    // Guarded by this.
    private @Nullable CompletableFuture<Boolean> nextFetch;
    private long notBeforeNanos = System.nanoTime();

    // Used by the fetcher alone.
    private @Nullable String lastComplaint;

    IssuerKeys(Issuer issuer, Clock clock) {
        this.issuer = issuer;
        this.clock = clock;
        // Its thread ends when it is idle, so there is nothing to close.
        fetcher.setKeepAliveTime(1, TimeUnit.MINUTES);
        fetcher.allowCoreThreadTimeOut(true);
    }

    /** Empty if the issuer has no such key. Refuses with 503 if that cannot be known. */
    List<JWK> select(JWKSelector selector) {
        Fetched known = fetched;
        Duration age = Duration.between(known.time(), clock.instant());
        List<JWK> keys = age.compareTo(USABLE) < 0 ? selector.select(known.keys()) : List.of();
        if (!keys.isEmpty() && age.compareTo(FRESH) < 0) {
            return keys;
        } else if (awaitFetch()) {
            return selector.select(fetched.keys());
        }
        // A fetch that began just before this request may have brought the key.
        List<JWK> usable = keys.isEmpty() && !known.equals(fetched) ? selector.select(fetched.keys()) : keys;
        if (usable.isEmpty()) {
            throw Refusal.of(
                    503, "The token cannot be verified now, since its issuer's keys cannot be fetched. Try again.");
        }
        return usable;
    }

    private boolean awaitFetch() {
        CompletableFuture<Boolean> fetch = nextFetch();
        if (isSilent || !waiting.tryAcquire()) {
            return false;
        }
        try {
            return fetch.copy()
                    .completeOnTimeout(false, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } finally {
            isSilent = !fetch.isDone();
            waiting.release();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The fetch completes the future that is returned.
    private synchronized CompletableFuture<Boolean> nextFetch() {
        if (nextFetch == null) {
            CompletableFuture<Boolean> fetch = new CompletableFuture<>();
            nextFetch = fetch;
            fetcher.schedule(() -> fetch.complete(fetch()), notBeforeNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
        return nextFetch;
    }

    private boolean fetch() {
        synchronized (this) {
            nextFetch = null;
            notBeforeNanos = System.nanoTime() + BETWEEN_FETCHES.toNanos();
        }
        try {
            fetched = new Fetched(issuer.keys(), clock.instant());
            isSilent = false;
            lastComplaint = null;
            return true;
        } catch (DeltafeedException e) {
            if (!e.getMessage().equals(lastComplaint)) {
                lastComplaint = e.getMessage();
                LOG.warn("{} Tokens that need its keys get 503.", lastComplaint);
            }
            return false;
        }
    }
}

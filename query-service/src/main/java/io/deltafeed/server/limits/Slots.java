package io.deltafeed.server.limits;

import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the responses that may take long, each of which holds a thread. There are more threads than slots, so small
 * requests never wait behind them, and no holder gets more than half of the slots, so it cannot shut the others out.
 */
public final class Slots {
    /** Requests that may stand by for a slot, on their threads, rather than be refused in a short burst. */
    public static final int STANDBY_REQUESTS = 64;

    private static final long STANDBY_MILLIS = 1000;

    private final int perHolder;
    private final Semaphore standby = new Semaphore(STANDBY_REQUESTS);
    private final Map<String, Integer> held = new HashMap<>();
    private final Deque<Claim> queue = new ArrayDeque<>();
    private int used;

    /** There are twice {@code perHolder} in all. */
    public Slots(int perHolder) {
        this.perHolder = perHolder;
    }

    public int total() {
        return 2 * perHolder;
    }

    public synchronized int used() {
        return used;
    }

    /** Holds a slot until the exchange ends, or refuses with 429. */
    public void take(Exchange exchange, String holder) {
        CompletableFuture<Boolean> granted = claim(exchange, holder, true);
        if (!granted.isDone() && standby.tryAcquire()) {
            try {
                granted.completeOnTimeout(false, STANDBY_MILLIS, TimeUnit.MILLISECONDS)
                        .join();
            } finally {
                standby.release();
            }
        }
        if (!granted.getNow(false)) {
            throw Refusal.of(429, "Too many responses are under way. Try again in a moment.");
        }
    }

    /** For a suspended exchange, which holds no thread and so can queue for as long as it takes. */
    public CompletableFuture<Boolean> takeWhenFree(Exchange exchange, String holder) {
        return claim(exchange, holder, false);
    }

    private CompletableFuture<Boolean> claim(Exchange exchange, String holder, boolean urgent) {
        Claim claim = new Claim(holder);
        synchronized (this) {
            if (hasRoomFor(holder)) {
                count(claim, 1);
                claim.granted.complete(true);
            } else if (urgent) {
                queue.addFirst(claim);
            } else {
                queue.addLast(claim);
            }
        }
        exchange.atEnd(() -> release(claim));
        return claim.granted;
    }

    private void release(Claim claim) {
        Claim next = null;
        synchronized (this) {
            if (claim.counted) {
                count(claim, -1);
                next = grantNext();
            } else {
                queue.remove(claim);
            }
        }
        if (next != null) {
            next.granted.complete(true);
        }
    }

    private @Nullable Claim grantNext() {
        for (Iterator<Claim> claims = queue.iterator(); claims.hasNext(); ) {
            Claim claim = claims.next();
            if (hasRoomFor(claim.holder)) {
                claims.remove();
                count(claim, 1);
                return claim;
            }
        }
        return null;
    }

    private boolean hasRoomFor(String holder) {
        return used < total() && held.getOrDefault(holder, 0) < perHolder;
    }

    private void count(Claim claim, int change) {
        claim.counted = change > 0;
        used += change;
        held.merge(claim.holder, change, (before, added) -> before + added == 0 ? null : before + added);
    }

    private static final class Claim {
        final String holder;
        final CompletableFuture<Boolean> granted = new CompletableFuture<>();
        boolean counted;

        Claim(String holder) {
            this.holder = holder;
        }
    }
}

package io.deltafeed.server.limits;

import io.deltafeed.server.http.Lifetime;
import io.deltafeed.server.http.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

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
    public void take(Lifetime exchange, String holder) {
        take(exchange, holder, 1);
    }

    /** Several at once; no more than a holder may have. */
    public void take(Lifetime exchange, String holder, int count) {
        CompletableFuture<Boolean> granted = claim(exchange, new Claim(holder, Math.min(count, perHolder)), true);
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
    public CompletableFuture<Boolean> takeWhenFree(Lifetime exchange, String holder) {
        return claim(exchange, new Claim(holder, 1), false);
    }

    private CompletableFuture<Boolean> claim(Lifetime exchange, Claim claim, boolean urgent) {
        synchronized (this) {
            if (hasRoomFor(claim)) {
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
        List<Claim> granted = List.of();
        synchronized (this) {
            if (claim.counted) {
                count(claim, -1);
                granted = grantWhatFits();
            } else {
                queue.remove(claim);
            }
        }
        granted.forEach(next -> next.granted.complete(true));
    }

    private List<Claim> grantWhatFits() {
        List<Claim> granted = new ArrayList<>();
        for (Iterator<Claim> claims = queue.iterator(); claims.hasNext() && used < total(); ) {
            Claim claim = claims.next();
            if (hasRoomFor(claim)) {
                claims.remove();
                count(claim, 1);
                granted.add(claim);
            }
        }
        return granted;
    }

    private boolean hasRoomFor(Claim claim) {
        return used + claim.count <= total() && held.getOrDefault(claim.holder, 0) + claim.count <= perHolder;
    }

    private void count(Claim claim, int sign) {
        int change = sign * claim.count;
        claim.counted = sign > 0;
        used += change;
        held.merge(claim.holder, change, (before, added) -> before + added == 0 ? null : before + added);
    }

    private static final class Claim {
        final String holder;
        final int count;
        final CompletableFuture<Boolean> granted = new CompletableFuture<>();
        boolean counted;

        Claim(String holder, int count) {
            this.count = count;
            this.holder = holder;
        }
    }
}

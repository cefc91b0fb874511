package io.deltafeed.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Queue;
import java.util.Set;

/**
 * The memory that the work of all tables may hold together. Thread-safe.
 *
 * <p>Reserving never waits, so nobody waits while holding what another needs. Whoever is refused gives back what it
 * holds, and queues for a credit: an amount within which its reservations cannot be refused. Credits are given in the
 * order of asking, and holders give way when their turn is over. So the oldest request proceeds, unless a
 * holder is stuck.
 *
 * <p>An eighth of the budget is kept for small accounts, which have a queue of their own. A small commit therefore
 * never waits for a table that needs much.
 *
 * <p>A holder cannot give way while its call to storage hangs, or its sink does not take its batches. It is then stuck,
 * and a request that cannot fit beside all stuck holders lets those behind it pass.
 */
public final class MemoryBudget {
    private static final int SMALL_ACCOUNTS_IN_BUDGET = 32;
    private static final Duration STUCK_AFTER = Duration.ofSeconds(1);

    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

    private record Request(Account account, long leastBytes, long wantedBytes, Runnable onCredit) {}

    /** The small accounts, or the large ones. */
    private static final class Tier {
        final Queue<Request> requests = new ArrayDeque<>();
        long bytes;
    }

    private final long capacity;
    private final Tier small = new Tier();
    private final Tier large = new Tier();
    private final Set<Account> holders = new HashSet<>();
    private final Set<Account> stuck = new HashSet<>();
    private long lookedNanos;
    private boolean isWatching;

    public MemoryBudget(long capacityBytes) {
        this.capacity = capacityBytes;
    }

    public long capacityBytes() {
        return capacity;
    }

    /** The most that one account can ever hold. */
    public long largestCreditBytes() {
        return capacity - capacity / 8;
    }

    /** Reservations, and the unused part of credits. */
    public synchronized long usedBytes() {
        return small.bytes + large.bytes;
    }

    /** Whether somebody waits for a credit. */
    public synchronized boolean isContested() {
        return !small.requests.isEmpty() || !large.requests.isEmpty();
    }

    /** Whether there is room for work that only saves time, such as reading ahead. */
    public synchronized boolean hasPlenty() {
        return !isContested() && usedBytes() < capacity / 2;
    }

    public Account newAccount() {
        return new Account();
    }

    /** Looks for stuck holders for as long as anybody waits. */
    private synchronized void watchHolders(Lane timer) {
        if (!isWatching && isContested()) {
            isWatching = true;
            timer.after(LOOK_INTERVAL, () -> {
                synchronized (this) {
                    isWatching = false;
                    lookForStuckHolders(timer.nanoTime());
                    watchHolders(timer);
                }
            });
        }
    }

    /** A holder is stuck if it has not changed from one look to the next. */
    synchronized void lookForStuckHolders(long nowNanos) {
        if (Math.abs(nowNanos - lookedNanos) >= STUCK_AFTER.toNanos()) {
            lookedNanos = nowNanos;
            holders.stream().filter(holder -> !holder.hasChanged).forEach(stuck::add);
            holders.forEach(holder -> holder.hasChanged = false);
            giveCredits();
        }
    }

    private Tier tierOf(long accountBytes) {
        return accountBytes <= capacity / SMALL_ACCOUNTS_IN_BUDGET ? small : large;
    }

    private boolean fits(Account account, long newBytes) {
        Tier tier = tierOf(newBytes);
        long oldBytes = account.chargedBytes();
        long inTier = tier.bytes + newBytes - (tierOf(oldBytes).equals(tier) ? oldBytes : 0);
        return inTier <= limitOf(tier) && usedBytes() + newBytes - oldBytes <= capacity;
    }

    private long limitOf(Tier tier) {
        return tier.equals(large)
                ? largestCreditBytes()
                : large.requests.isEmpty() ? capacity : capacity - largestCreditBytes();
    }

    /** The most that the account could get if all others that can give way did so. */
    private long roomBesideStuck(Account account, Tier tier) {
        long inTier = 0;
        long inAll = 0;
        for (Account holder : stuck) {
            long bytes = holder.equals(account) ? 0 : holder.chargedBytes();
            inTier += tierOf(bytes).equals(tier) ? bytes : 0;
            inAll += bytes;
        }
        return Math.min(limitOf(tier) - inTier, capacity - inAll);
    }

    private void giveCredits() {
        giveCredits(small);
        giveCredits(large);
    }

    private void giveCredits(Tier tier) {
        for (Iterator<Request> requests = tier.requests.iterator(); requests.hasNext(); ) {
            Request request = requests.next();
            Account account = request.account();
            long credit = Math.min(account.creditFor(request.wantedBytes()), roomBesideStuck(account, tier));
            if (credit < account.creditFor(request.leastBytes())) {
                continue;
            } else if (!fits(account, credit)) {
                return;
            }
            requests.remove();
            account.set(account.heldBytes, credit);
            request.onCredit().run();
        }
    }

    /** What one table's lines, or one stream of rows, holds. */
    public final class Account {
        private long heldBytes;
        private long creditBytes;
        private boolean hasChanged;

        private Account() {}

        public Reservation newReservation() {
            return new Reservation(this);
        }

        public long heldBytes() {
            synchronized (MemoryBudget.this) {
                return heldBytes;
            }
        }

        public boolean hasLargestCredit() {
            synchronized (MemoryBudget.this) {
                return creditBytes == largestCreditBytes();
            }
        }

        /**
         * Queues for a credit of the wanted bytes beyond what the account holds, or else the largest that there is.
         *
         * @param leastBytes what is still of use, if stuck holders leave less than is wanted; at most that
         * @param step is scheduled on the lane once the credit is given
         */
        public void waitForCredit(long leastBytes, long wantedBytes, Lane lane, Runnable step) {
            askForCredit(
                    leastBytes,
                    wantedBytes,
                    () -> lane.computing(Workload.SMALL).execute(step));
            watchHolders(lane);
        }

        /** @param onCredit runs under the budget's lock */
        void askForCredit(long leastBytes, long wantedBytes, Runnable onCredit) {
            synchronized (MemoryBudget.this) {
                dropCredit();
                tierOf(creditFor(wantedBytes)).requests.add(new Request(this, leastBytes, wantedBytes, onCredit));
                giveCredits();
            }
        }

        /** Gives back the unused part of the credit, and leaves the queue. */
        public void dropCredit() {
            synchronized (MemoryBudget.this) {
                small.requests.removeIf(request -> request.account().equals(this));
                large.requests.removeIf(request -> request.account().equals(this));
                set(heldBytes, 0);
                giveCredits();
            }
        }

        void reserve(long bytes) {
            if (bytes < 0) {
                throw new IllegalArgumentException("a size is negative");
            }
            synchronized (MemoryBudget.this) {
                long needed = heldBytes + bytes;
                if (needed > chargedBytes() && !(tierOf(needed).requests.isEmpty() && fits(this, needed))) {
                    throw new Shortage(bytes, heldBytes);
                }
                set(needed, creditBytes);
            }
        }

        /** For work that only saves time. Returns false, and reserves nothing, while memory is scarce. */
        boolean reserveIfPlenty(long bytes) {
            synchronized (MemoryBudget.this) {
                boolean isReserved = hasPlenty() && fits(this, heldBytes + bytes);
                if (isReserved) {
                    set(heldBytes + bytes, creditBytes);
                }
                return isReserved;
            }
        }

        void release(long bytes) {
            synchronized (MemoryBudget.this) {
                set(heldBytes - bytes, creditBytes);
                if (isContested()) {
                    giveCredits();
                }
            }
        }

        private long creditFor(long moreBytes) {
            return Math.min(heldBytes + moreBytes, largestCreditBytes());
        }

        private long chargedBytes() {
            return Math.max(heldBytes, creditBytes);
        }

        private void set(long held, long credit) {
            if (held == heldBytes && credit == creditBytes) {
                return;
            }
            tierOf(chargedBytes()).bytes -= chargedBytes();
            heldBytes = held;
            creditBytes = credit;
            tierOf(chargedBytes()).bytes += chargedBytes();
            hasChanged = true;
            stuck.remove(this);
            if (chargedBytes() == 0) {
                holders.remove(this);
            } else {
                holders.add(this);
            }
        }
    }
}

package io.deltafeed.runtime;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * The memory that the work of all tables may hold together. Thread-safe.
 *
 * <p>Reserving never waits, so nobody waits while holding what another needs. Whoever is refused gives back what it
 * holds, and queues for a credit: an amount within which its reservations cannot be refused. Credits are given in the
 * order of asking, and holders give way when their turn is over. So the oldest request always proceeds.
 *
 * <p>An eighth of the budget is kept for small accounts, which have a queue of their own. A small commit therefore
 * never waits for a table that needs much.
 */
public final class MemoryBudget {
    private static final int SMALL_ACCOUNTS_IN_BUDGET = 32;

    private record Request(Account account, long bytes, Runnable onCredit) {}

    /** The small accounts, or the large ones. */
    private static final class Tier {
        final Queue<Request> requests = new ArrayDeque<>();
        long bytes;
    }

    private final long capacity;
    private final Tier small = new Tier();
    private final Tier large = new Tier();

    public MemoryBudget(long capacityBytes) {
        this.capacity = capacityBytes;
    }

    /** Half of the heap. The rest is for the cache of commits, the clients' buffers and garbage. */
    public static MemoryBudget ofHeap() {
        return new MemoryBudget(Runtime.getRuntime().maxMemory() / 2);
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

    private Tier tierOf(long accountBytes) {
        return accountBytes <= capacity / SMALL_ACCOUNTS_IN_BUDGET ? small : large;
    }

    private boolean fits(Account account, long newBytes) {
        Tier tier = tierOf(newBytes);
        long oldBytes = account.chargedBytes();
        long inTier = tier.bytes + newBytes - (tierOf(oldBytes).equals(tier) ? oldBytes : 0);
        long tierLimit = tier.equals(large)
                ? largestCreditBytes()
                : large.requests.isEmpty() ? capacity : capacity - largestCreditBytes();
        return inTier <= tierLimit && usedBytes() + newBytes - oldBytes <= capacity;
    }

    private void giveCredits() {
        for (Tier tier : List.of(small, large)) {
            for (Request first; (first = tier.requests.peek()) != null; ) {
                Account account = first.account();
                long credit = account.creditFor(first.bytes());
                if (!fits(account, credit)) {
                    break;
                }
                tier.requests.remove();
                account.set(account.heldBytes, credit);
                first.onCredit().run();
            }
        }
    }

    /** What one table's lines, or one stream of rows, holds. */
    public final class Account {
        private long heldBytes;
        private long creditBytes;

        private Account() {}

        public Reservation newReservation() {
            return new Reservation(this);
        }

        public long heldBytes() {
            synchronized (MemoryBudget.this) {
                return heldBytes;
            }
        }

        /**
         * Queues for a credit of that many bytes beyond what the account holds, or else the largest that there is.
         *
         * @param onCredit runs under the budget's lock, so it may do no more than hand a step to the scheduler
         */
        public void askForCredit(long bytes, Runnable onCredit) {
            synchronized (MemoryBudget.this) {
                dropCredit();
                tierOf(creditFor(bytes)).requests.add(new Request(this, bytes, onCredit));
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
            tierOf(chargedBytes()).bytes -= chargedBytes();
            heldBytes = held;
            creditBytes = credit;
            tierOf(chargedBytes()).bytes += chargedBytes();
        }
    }
}

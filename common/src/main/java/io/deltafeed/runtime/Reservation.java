package io.deltafeed.runtime;

import java.util.concurrent.atomic.AtomicLong;

/** The part of an account that one thing holds, such as an open file. Closing it releases all. Thread-safe. */
public final class Reservation implements Memory, AutoCloseable {
    private final MemoryBudget.Account account;
    private final AtomicLong held = new AtomicLong();

    Reservation(MemoryBudget.Account account) {
        this.account = account;
    }

    /** Never waits: it throws a {@link Shortage} instead. */
    @Override
    public void reserve(long bytes) {
        account.reserve(bytes);
        held.addAndGet(bytes);
    }

    @Override
    public void release(long bytes) {
        held.addAndGet(-bytes);
        account.release(bytes);
    }

    public long bytes() {
        return held.get();
    }

    /** Takes over all that another reservation of the same account holds. */
    public void absorb(Reservation other) {
        held.addAndGet(other.held.getAndSet(0));
    }

    /** Hands a part of what it holds to a new reservation. */
    public Reservation carve(long bytes) {
        Reservation part = new Reservation(account);
        held.addAndGet(-bytes);
        part.held.set(bytes);
        return part;
    }

    @Override
    public void close() {
        account.release(held.getAndSet(0));
    }
}

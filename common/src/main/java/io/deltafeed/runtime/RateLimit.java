package io.deltafeed.runtime;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Shares out a number of rows or bytes each second. Thread-safe.
 *
 * <p>Whatever is sent becomes a debt, which time pays off. A sender that has left a debt and asks again is a backlog.
 * Backlogs take turns, and each turn begins only when the debt is paid. Any other sender may add to the debt at once, so a
 * small commit does not wait behind a backlog. Debt and credit are so small that any three seconds stay within a quarter of
 * the limit.
 */
public final class RateLimit {
    /** The time that an idle limit saves up, which covers the delay between a sender's turn and its next step. */
    private static final long MAX_CREDIT_NANOS = Duration.ofMillis(250).toNanos();

    private static final long MAX_DEBT_OF_BACKLOG_NANOS = Duration.ofMillis(125).toNanos();
    private static final long MAX_DEBT_NANOS = Duration.ofMillis(250).toNanos();

    /** A backlog that has not asked for this long has nothing left to send, or has gone. */
    private static final long FORGOTTEN_AFTER_NANOS = Duration.ofMillis(500).toNanos();

    private final LongSupplier nanoTime;

    /** In the order of their turns. */
    private final Set<Sender> backlogs = new LinkedHashSet<>();

    /** 0 without a limit. */
    private volatile double nanosPerUnit;

    private long paidAtNanos;

    public RateLimit(Optional<Long> perSecond, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;

        set(perSecond);
    }

    /** A new limit starts with the largest debt, since it does not know what has just been sent. */
    public synchronized void set(Optional<Long> perSecond) {
        double changed = perSecond.map(units -> 1e9 / units).orElse(0.0);
        paidAtNanos = changed == nanosPerUnit ? paidAtNanos : nanoTime.getAsLong() + MAX_DEBT_NANOS;
        nanosPerUnit = changed;
    }

    public boolean isSet() {
        return nanosPerUnit > 0;
    }

    public Sender newSender() {
        return new Sender();
    }

    /** Negative for a credit. */
    private long debtNanos(long nowNanos) {
        return Math.max(paidAtNanos - nowNanos, -MAX_CREDIT_NANOS);
    }

    /** The lines or the rows of one table. */
    public final class Sender {
        private long askedNanos;
        private long maxDebtNanos;
        private boolean hasLeftDebt;

        private Sender() {}

        /** Whether it may send now. Ask only with something to send, and after a refusal ask again several times a second. */
        public boolean mayStart() {
            if (!isSet()) {
                return true;
            }
            synchronized (RateLimit.this) {
                long nowNanos = nanoTime.getAsLong();
                backlogs.removeIf(sender -> sender.isForgotten(nowNanos));
                hasLeftDebt &= !isForgotten(nowNanos);
                askedNanos = nowNanos;
                if (!hasLeftDebt) {
                    maxDebtNanos = MAX_DEBT_NANOS;
                    return debtNanos(nowNanos) < MAX_DEBT_NANOS;
                }
                maxDebtNanos = MAX_DEBT_OF_BACKLOG_NANOS;
                backlogs.add(this);
                return debtNanos(nowNanos) <= 0 && equals(backlogs.iterator().next());
            }
        }

        /** How many units it may still send, since it has started. While that is above 0, one record of any size may go. */
        public long room() {
            if (!isSet()) {
                return Long.MAX_VALUE;
            }
            synchronized (RateLimit.this) {
                return (long) Math.ceil((maxDebtNanos - debtNanos(nanoTime.getAsLong())) / nanosPerUnit);
            }
        }

        /** Spends the units if there is any room. Returns whether there was. */
        public boolean trySpend(long units) {
            synchronized (RateLimit.this) {
                boolean hasRoom = room() > 0;
                if (hasRoom) {
                    spend(units);
                }
                return hasRoom;
            }
        }

        public void spend(long units) {
            if (!isSet()) {
                return;
            }
            synchronized (RateLimit.this) {
                askedNanos = nanoTime.getAsLong();
                long debtNanos = debtNanos(askedNanos) + (long) Math.ceil(units * nanosPerUnit);
                paidAtNanos = askedNanos + debtNanos;
                hasLeftDebt = debtNanos > 0;
                backlogs.remove(this);
            }
        }

        private boolean isForgotten(long nowNanos) {
            return nowNanos - askedNanos > FORGOTTEN_AFTER_NANOS;
        }
    }
}

package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Lane;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's ticks, each of which holds its cursor. A tick brings the task back for the next slice, and its arrival
 * proves that all before it is committed.
 */
final class Ticker {
    private static final Duration LOST_AFTER = Duration.ofSeconds(5);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    /** A tick that is on its way. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Tick(
            byte[] value,
            long sentNanos,
            boolean endsSlice,
            @Nullable Duration limited) {}

    private final String table;
    private final RowTransaction transaction;
    private final Slices slices;
    private final Lane lane;
    private @Nullable Tick tick;
    private @Nullable Duration limited;

    /** It doubles with each repeat, so that ticks which are only late cannot bury a busy task. */
    private Duration lostAfter = LOST_AFTER;

    Ticker(PublishedTable table, RowTransaction transaction, Slices slices) {
        this.table = table.name();
        this.transaction = transaction;
        this.slices = slices;
        this.lane = table.deltaLog().lane();
    }

    /** @param limited how long the slice took, if a limit has ended it */
    void endSlice(@Nullable Duration limited) {
        this.limited = limited;
        send(true);
    }

    void askForSlice() {
        send(false);
    }

    /** Returns whether it proves a slice to be committed. Ticks of an earlier owner, and late ones, are ignored. */
    boolean arrived(byte[] value) {
        if (tick == null || !Arrays.equals(value, tick.value())) {
            return false;
        }
        boolean endsSlice = tick.endsSlice();
        lostAfter = LOST_AFTER;
        await(null);
        return endsSlice;
    }

    boolean isWaiting() {
        return tick != null;
    }

    boolean hasUncommittedSlice() {
        return tick != null && tick.endsSlice();
    }

    void repeatIfLost() {
        if (tick != null && lane.nanoTime() - tick.sentNanos() > lostAfter.toNanos()) {
            lostAfter = Collections.min(List.of(lostAfter.multipliedBy(2), LONGEST_WAIT));
            send(tick.endsSlice());
        }
    }

    void stopWaiting() {
        await(null);
    }

    private void send(boolean endsSlice) {
        byte[] value = requireNonNullElse(transaction.stored(table), new byte[0]);
        await(new Tick(value, lane.nanoTime(), endsSlice, limited));
        transaction.tick(table, value);
        // Limited tables and crowds share the regular commit, or the others would queue behind hundreds of theirs.
        if (limited == null && !slices.isCrowded()) {
            transaction.commitSoon();
        }
    }

    private void await(@Nullable Tick next) {
        if (tick != null) {
            slices.addBusyTable(-1, tick.limited());
        }
        if (next != null) {
            slices.addBusyTable(1, next.limited());
        }
        tick = next;
    }
}

package io.deltafeed.rows;

import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Shortage;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a stream may hold memory, and how much it asks for. While nobody waits, a stream just takes what it needs.
 *
 * <pre>
 * state      when                                          next
 * WORKING    a reservation is refused                      SHEDDING, and it will ask for more
 * WORKING    its turn is over, and others wait             SHEDDING
 * SHEDDING   it holds only batches, and has room for more  QUEUED
 * QUEUED     the budget gives its credit                   WORKING
 * </pre>
 */
final class MemoryTurn {
    private static final Duration TURN = Duration.ofSeconds(1);
    private static final Duration LONGEST_LOADING_REPAID = Duration.ofSeconds(5);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);
    private static final int MAX_DOUBLINGS = 5;

    enum State {
        WORKING,
        SHEDDING,
        QUEUED,
        ENDED
    }

    private final StreamContext stream;
    private final MemoryBudget budget;
    private final Lane lane;
    private final Runnable onTurnOver;
    private State state = State.WORKING;
    private Machine.@Nullable Alarm alarm;
    private long creditBytes;
    private long leastBytes;
    private boolean wasRefused;
    private boolean hasProgressed;
    private int fruitlessTurns;
    private long startNanos;
    private long endNanos;

    MemoryTurn(StreamContext stream, Runnable onTurnOver) {
        this.stream = stream;
        this.budget = stream.table.budget();
        this.lane = stream.table.lane();
        this.onTurnOver = onTurnOver;
    }

    State state() {
        return state;
    }

    /** Frugal after a refusal too, or a stream that is refused for its own reading ahead would never get further. */
    Sizes sizes() {
        boolean hasPlenty = !wasRefused && budget.hasPlenty();
        return hasPlenty ? stream.sizes : stream.sizes.frugal();
    }

    void begin() {
        state = State.WORKING;
        hasProgressed = false;
        startNanos = lane.nanoTime();
        noteActivity();
        lookLater();
    }

    /** Until a turn bears fruit it lasts for as long as steps keep ending, so only a call that hangs ends it. */
    void noteActivity() {
        if (!hasProgressed) {
            endNanos = lane.nanoTime() + (TURN.toNanos() << Math.min(fruitlessTurns, MAX_DOUBLINGS));
        }
    }

    /** A turn that was slow to load is longer, so that loading again is never most of the work. */
    void noteProgress() {
        if (!hasProgressed) {
            long now = lane.nanoTime();
            hasProgressed = true;
            fruitlessTurns = 0;
            leastBytes = 0;
            endNanos = now + TURN.toNanos() + Math.min(now - startNanos, LONGEST_LOADING_REPAID.toNanos());
        }
    }

    /** The next file may need far less. */
    void noteFileDone() {
        if (creditBytes > 0 && !budget.isContested()) {
            creditBytes = 0;
            wasRefused = false;
            stream.account.dropCredit();
        }
    }

    /** Whether waiting could not help. */
    boolean canNeverFit(Shortage shortage) {
        return shortage.refusedBytes() > budget.largestCreditBytes()
                || (isStalled() && wantsAll() && stream.account.hasLargestCredit());
    }

    boolean wantsAll() {
        return creditBytes >= budget.largestCreditBytes();
    }

    void refused(Shortage shortage) {
        // Only a stream that got nowhere with its frugal sizes knows that it needs all that it held.
        leastBytes = isStalled() ? shortage.neededBytes() : shortage.refusedBytes();
        wasRefused = true;
        shed(Math.max(shortage.neededBytes() + shortage.neededBytes() / 4, 2 * creditBytes));
    }

    void queue() {
        state = State.QUEUED;
        lookLater();
        stream.account.askForCredit(
                Math.min(leastBytes, creditBytes),
                creditBytes,
                () -> lane.computing(Workload.SMALL).execute(this::credited));
    }

    void end() {
        leave(State.ENDED);
    }

    private boolean isStalled() {
        return wasRefused && !hasProgressed;
    }

    private void credited() {
        synchronized (stream) {
            if (state == State.QUEUED) {
                begin();
                stream.changed();
            }
        }
    }

    private void look() {
        synchronized (stream) {
            if (state == State.QUEUED) {
                budget.lookForStuckHolders(lane.nanoTime());
                lookLater();
            } else if (state == State.WORKING) {
                if (lane.nanoTime() - endNanos < 0 || !budget.isContested()) {
                    lookLater();
                } else {
                    endTurn();
                }
            }
        }
    }

    private void lookLater() {
        cancelAlarm();
        alarm = lane.after(LOOK_INTERVAL, this::look);
    }

    private void endTurn() {
        fruitlessTurns += hasProgressed ? 0 : 1;
        shed(Math.max(creditBytes, Math.min(stream.account.heldBytes(), budget.capacityBytes() / 8)));
        onTurnOver.run();
        stream.changed();
    }

    private void shed(long wantedBytes) {
        creditBytes = Math.min(Math.max(wantedBytes, budget.capacityBytes() / 64), budget.largestCreditBytes());
        leave(State.SHEDDING);
    }

    private void leave(State next) {
        state = next;
        cancelAlarm();
        stream.account.dropCredit();
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel();
        }
    }
}

package io.deltafeed.rows.stages;

import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Shortage;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * When a stream may hold memory, and how much it asks for. While nobody waits, a stream just takes what it needs.
 *
 * <pre>
 * state       when                                           next
 * LOADING     it has produced a batch                        PRODUCING
 * either      a reservation is refused                       SPILLING, and it will ask for more
 * either      its turn is over, and others wait              SPILLING
 * PRODUCING   a paced sink leaves it idle in a busy budget   SPILLING
 * SPILLING    it holds only batches, and has room for more   QUEUED
 * QUEUED      the budget gives its credit                    LOADING
 * any         the stream is finished, failed or closed       ENDED
 * </pre>
 */
final class MemoryTurn {
    private static final Duration TURN = Duration.ofSeconds(1);
    private static final Duration MAX_TURN_EXTENSION = Duration.ofSeconds(5);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);
    private static final Duration IDLE_AFTER = Duration.ofMillis(500);
    private static final int MAX_DOUBLINGS = 5;

    enum State {
        LOADING,
        PRODUCING,
        SPILLING,
        QUEUED,
        ENDED
    }

    private final StreamContext stream;
    private final MemoryBudget budget;
    private final Lane lane;
    private final Predicate<Sizes> hasRoomForEvents;
    private final Runnable onTurnOver;

    private State state = State.LOADING;
    private Machine.Alarm alarm = () -> {};
    private long startNanos;
    private long endNanos;
    private long progressNanos;

    // These outlast a turn, and size the next one.
    private long creditBytes;
    private long leastBytes;
    private boolean wasRefused;
    private int turnsWithoutBatch;

    MemoryTurn(StreamContext stream, Predicate<Sizes> hasRoomForEvents, Runnable onTurnOver) {
        this.hasRoomForEvents = hasRoomForEvents;
        this.stream = stream;
        this.budget = stream.table.budget();
        this.lane = stream.table.lane();
        this.onTurnOver = onTurnOver;
    }

    State state() {
        return state;
    }

    boolean isWorking() {
        return state == State.LOADING || state == State.PRODUCING;
    }

    /** Frugal after a refusal too, or a stream that is refused for its own reading ahead would never get further. */
    Sizes sizes() {
        return !wasRefused && budget.hasPlenty() ? stream.sizes : stream.sizes.frugal();
    }

    void begin() {
        state = State.LOADING;
        startNanos = lane.nanoTime();
        noteActivity();
        alarm = lane.after(LOOK_INTERVAL, this::endTurnIfDue);
    }

    /** Extends a turn that has not yet produced a batch. Only a hung call lets such a turn expire. */
    void noteActivity() {
        if (state == State.LOADING) {
            endNanos = lane.nanoTime() + (TURN.toNanos() << Math.min(turnsWithoutBatch, MAX_DOUBLINGS));
        }
    }

    /** A turn is extended by the time that it took to load, so that loading again is never most of the work. */
    void noteProgress() {
        long now = lane.nanoTime();
        progressNanos = now;
        if (state == State.LOADING) {
            state = State.PRODUCING;
            turnsWithoutBatch = 0;
            leastBytes = 0;
            endNanos = now + TURN.toNanos() + Math.min(now - startNanos, MAX_TURN_EXTENSION.toNanos());
        }
    }

    /** Gives back the credit between two files, since the next file may need far less. */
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
        spill(Math.max(shortage.neededBytes() + shortage.neededBytes() / 4, 2 * creditBytes));
    }

    void queue() {
        state = State.QUEUED;
        stream.account.waitForCredit(Math.min(leastBytes, creditBytes), creditBytes, lane, this::credited);
    }

    void end() {
        leave(State.ENDED);
    }

    private boolean isStalled() {
        return wasRefused && state == State.LOADING;
    }

    private void credited() {
        synchronized (stream) {
            if (state == State.QUEUED) {
                begin();
                stream.changed();
            }
        }
    }

    private void endTurnIfDue() {
        synchronized (stream) {
            if (isWorking() && !isIdleInBusyBudget() && (lane.nanoTime() - endNanos < 0 || !budget.isContested())) {
                alarm.cancel();
                alarm = lane.after(LOOK_INTERVAL, this::endTurnIfDue);
            } else if (isWorking()) {
                turnsWithoutBatch += state == State.LOADING ? 1 : 0;
                spill(Math.max(creditBytes, Math.min(stream.account.heldBytes(), budget.capacityBytes() / 8)));
                onTurnOver.run();
                stream.changed();
            }
        }
    }

    /** Many paced streams would otherwise fill the budget with pages that they need only minutes later. */
    private boolean isIdleInBusyBudget() {
        return stream.options.isPaced()
                && state == State.PRODUCING
                && lane.nanoTime() - progressNanos > IDLE_AFTER.toNanos()
                && !hasRoomForEvents.test(sizes())
                && budget.usedBytes() - stream.account.heldBytes() > budget.capacityBytes() / 4;
    }

    private void spill(long wantedBytes) {
        creditBytes = Math.min(Math.max(wantedBytes, budget.capacityBytes() / 64), budget.largestCreditBytes());
        leave(State.SPILLING);
    }

    private void leave(State next) {
        state = next;
        alarm.cancel();
        stream.account.dropCredit();
    }
}

package io.deltafeed.rows.stages;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A part of a stream that works in steps, one at a time. A step runs without the stream's lock and has the stage's
 * fields to itself. Everything else holds the lock, and looks at those fields only while the stage {@link #isIdle}.
 */
abstract class Stage {

    @FunctionalInterface
    interface Step {
        void run() throws IOException;
    }

    private enum State {
        IDLE,
        QUEUED,
        RUNNING
    }

    final StreamContext stream;
    /** Released when the stage is discarded. */
    final Reservation memory;

    private State state = State.IDLE;
    private volatile boolean discarded;
    private @Nullable RuntimeException failure;

    Stage(StreamContext stream) {
        this.stream = stream;
        this.memory = stream.account.newReservation();
    }

    /** Whether it has no step, and none has failed. */
    final boolean isIdle() {
        return state == State.IDLE && failure == null;
    }

    final boolean hasStep() {
        return state != State.IDLE;
    }

    final boolean isDiscarded() {
        return discarded;
    }

    /** A {@link Shortage} or a {@link DeltafeedException}. */
    final @Nullable RuntimeException failure() {
        return failure;
    }

    final void setFailure(@Nullable RuntimeException changed) {
        failure = changed;
    }

    final void start(Executor scheduler, Step step) {
        state = State.QUEUED;
        scheduler.execute(() -> run(step));
    }

    /** A step that is running holds its memory until it ends. */
    final void discard() {
        if (discarded) {
            return;
        }
        discarded = true;
        discardParts();
        if (state == State.RUNNING) {
            stream.addAbandonedSteps(1);
        } else {
            release();
        }
    }

    /** Discards the stages that belong to this one. A step of this one may still be running. */
    void discardParts() {}

    /** Lets go of all that steps have made. A queued step may keep the stage itself reachable for long. */
    abstract void letGo();

    /** The error for whatever a step throws. */
    DeltafeedException explain(Throwable failure) {
        return DeltafeedException.of(failure, stream.options.table());
    }

    private void run(Step step) {
        synchronized (stream) {
            if (discarded) {
                return;
            }
            state = State.RUNNING;
        }
        RuntimeException outcome = attempt(step);
        synchronized (stream) {
            state = State.IDLE;
            failure = outcome;
            if (discarded) {
                release();
                stream.addAbandonedSteps(-1);
            }
            stream.changed();
        }
    }

    private @Nullable RuntimeException attempt(Step step) {
        try {
            step.run();
            return null;
        } catch (Shortage shortage) {
            return shortage;
        } catch (IOException | RuntimeException | Error e) {
            return explain(e);
        }
    }

    private void release() {
        letGo();
        memory.close();
    }
}

package io.deltafeed.catalog;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.Backoff;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks one question again and again, and keeps the last answer through any failure. Thread-safe. */
final class Lookout<T> implements AutoCloseable {

    /** However often a look is asked for. */
    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);

    /**
     * What is known. Both are null until the first look has ended.
     *
     * @param answer of the last look that succeeded
     * @param failure of the last look, if it failed
     */
    record Sight<T>(@Nullable T answer, @Nullable DeltafeedException failure) {}

    /** It is given the last answer, or null. */
    private final Function<@Nullable T, T> question;

    private final Supplier<Duration> interval;
    private final ScheduledExecutorService timer;
    private final Executor threads;
    private final Runnable onChange;
    private final CompletableFuture<Void> firstLook = new CompletableFuture<>();
    private volatile Sight<T> sight = new Sight<>(null, null);

    // Guarded by this.
    private CompletableFuture<Void> nextLook = firstLook;
    private CompletableFuture<Void> begunLook = firstLook;
    private @Nullable Future<?> alarm;
    private boolean isWantedSoon;
    private long endedNanos;
    private int failures;
    private boolean closed;

    Lookout(
            Function<@Nullable T, T> question,
            Supplier<Duration> interval,
            ScheduledExecutorService timer,
            Executor threads,
            Runnable onChange) {
        this.question = question;
        this.interval = interval;
        this.timer = timer;
        this.threads = threads;
        this.onChange = onChange;
    }

    Lookout<T> start() {
        threads.execute(this::look);
        return this;
    }

    Sight<T> sight() {
        return sight;
    }

    /** Completes when the first look has ended, whether or not it succeeded. */
    CompletableFuture<Void> firstLook() {
        return firstLook;
    }

    /** Ends the wait for the first look, for a command that has found the store to be silent. */
    void giveUp(DeltafeedException reason) {
        if (!firstLook.isDone()) {
            sight = new Sight<>(null, reason);
            onChange.run();
            firstLook.complete(null);
        }
    }

    synchronized void lookSoon() {
        if (!isWantedSoon && alarm != null && alarm.cancel(false)) {
            lookAfter(SHORTEST_PAUSE.minusNanos(System.nanoTime() - endedNanos));
        }
        isWantedSoon = true;
    }

    /** Completes when a look has ended that begins after this call. */
    synchronized CompletableFuture<Void> freshLook() {
        lookSoon();
        return nextLook;
    }

    @Override
    public synchronized void close() {
        closed = true;
        begunLook.complete(null);
        nextLook.complete(null);
        if (alarm != null) {
            alarm.cancel(false);
        }
    }

    private void look() {
        CompletableFuture<Void> thisLook = begin();
        if (thisLook.isDone()) {
            return;
        }
        long startNanos = System.nanoTime();
        Sight<T> before = sight;
        Sight<T> now = ask(before.answer());
        if (!Objects.equals(now.answer(), before.answer()) || !Objects.equals(messageOf(now), messageOf(before))) {
            sight = now;
            onChange.run();
        }
        end(now.failure(), Duration.ofNanos(System.nanoTime() - startNanos));
        thisLook.complete(null);
    }

    private Sight<T> ask(@Nullable T lastAnswer) {
        try {
            return new Sight<>(question.apply(lastAnswer), null);
        } catch (RuntimeException e) {
            return new Sight<>(lastAnswer, DeltafeedException.of(e, "finding tables"));
        }
    }

    private synchronized CompletableFuture<Void> begin() {
        begunLook = nextLook;
        nextLook = closed ? nextLook : new CompletableFuture<>();
        isWantedSoon = false;
        alarm = null;
        return begunLook;
    }

    private synchronized void end(@Nullable DeltafeedException failure, Duration attempt) {
        endedNanos = System.nanoTime();
        failures = failure == null ? 0 : failures + 1;
        Duration pause = isWantedSoon ? SHORTEST_PAUSE : interval.get();
        lookAfter(failure == null ? pause : Collections.min(List.of(pause, Backoff.after(failure, failures, attempt))));
    }

    private void lookAfter(Duration pause) {
        if (!closed) {
            alarm = timer.schedule(this::ring, pause.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    /** An alarm that is already ringing can still be cancelled, so its successor may ring too. */
    private synchronized void ring() {
        if (alarm != null && !closed) {
            alarm.cancel(false);
            alarm = null;
            threads.execute(this::look);
        }
    }

    private static @Nullable String messageOf(Sight<?> sight) {
        return sight.failure() == null ? null : sight.failure().getMessage();
    }
}

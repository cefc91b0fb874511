package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.RetryAfter;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Paces the few attempts of one request. After the last, the caller's own back-off takes over, which holds no thread. */
final class Attempts {
    private static final List<Duration> WAITS =
            Stream.of(50, 250, 1000, 3000).map(Duration::ofMillis).toList();

    /** A longer pause is a transient fault, so that the status shows it. */
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(30);

    private final RetryAfter pause;
    private final Iterator<Duration> waits = WAITS.iterator();

    Attempts(RetryAfter pause) {
        this.pause = pause;
    }

    /** Waits for the end of a pause that the peer has asked for. */
    void sitOutPause(Peer peer) {
        try {
            pause.sitOut(LONGEST_SLEEP, peer);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Returns when it is time for another attempt. */
    void waitOrThrow(DeltafeedException failure, boolean mayPass) {
        if (!mayPass || !waits.hasNext()) {
            throw failure;
        }
        try {
            TimeUnit.NANOSECONDS.sleep(waits.next().toNanos());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static DeltafeedException interrupted() {
        Thread.currentThread().interrupt();
        return ErrorCode.SHARE_UNAVAILABLE.error("Waiting for the share was interrupted.");
    }
}

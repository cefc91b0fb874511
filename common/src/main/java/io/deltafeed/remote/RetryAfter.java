package io.deltafeed.remote;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The pause that a service has asked for. It holds for every caller, since a rate limit does. Thread-safe. */
public final class RetryAfter {
    /** A mistaken header must not silence deltafeed for a day. */
    private static final Duration LONGEST = Duration.ofMinutes(5);

    private volatile long endNanos = System.nanoTime();

    /** Returns whether the header asks for a pause, in seconds or until a date. */
    public boolean take(Optional<String> header) {
        Optional<Duration> asked = header.flatMap(RetryAfter::parse);
        asked.ifPresent(this::begin);
        return asked.isPresent();
    }

    public void begin(Duration pause) {
        endNanos = System.nanoTime() + Collections.min(List.of(pause, LONGEST)).toNanos();
    }

    /** Waits for the end of the pause. One that is longer than the patience is a transient fault of the peer instead. */
    public void sitOut(Duration patience, Peer peer) throws InterruptedException {
        Duration remaining = remaining();
        if (remaining.compareTo(patience) > 0) {
            throw peer.away("it has asked for a pause, with Retry-After");
        }
        TimeUnit.NANOSECONDS.sleep(remaining.toNanos());
    }

    /** Zero or less once the pause is over. */
    public Duration remaining() {
        return Duration.ofNanos(endNanos - System.nanoTime());
    }

    private static Optional<Duration> parse(String value) {
        if (value.matches("\\d{1,9}")) {
            return Optional.of(Duration.ofSeconds(Long.parseLong(value)));
        }
        try {
            Instant end = DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from);
            return Optional.of(Duration.between(Instant.now(), end)).filter(pause -> !pause.isNegative());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}

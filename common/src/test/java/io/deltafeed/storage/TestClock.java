package io.deltafeed.storage;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** Starts at the present, since the SDKs read the real clock, and moves only when it is told to. */
public final class TestClock extends Clock {
    private volatile Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    public synchronized void advance(Duration time) {
        now = now.plus(time);
    }

    public Duration timeLeftOf(UrlSigner signer) {
        return Duration.between(now, Instant.ofEpochMilli(signer.expiresAtMillis()));
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}

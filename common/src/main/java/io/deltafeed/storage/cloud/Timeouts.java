package io.deltafeed.storage.cloud;

import java.time.Duration;

/** Short waits and few tries: callers retry for themselves, and an outage should be named within seconds. */
public final class Timeouts {
    public static final Duration CONNECT = Duration.ofSeconds(3);

    /** For the next bytes of a response. */
    public static final Duration READ = Duration.ofSeconds(15);

    public static final int ATTEMPTS = 3;

    private Timeouts() {}
}

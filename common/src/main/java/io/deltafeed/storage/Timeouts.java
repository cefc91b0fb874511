package io.deltafeed.storage;

import java.time.Duration;

/** Short waits and few tries: callers retry for themselves, and an outage should be named within seconds. */
final class Timeouts {
    static final Duration CONNECT = Duration.ofSeconds(3);

    /** For the next bytes of a response. */
    static final Duration READ = Duration.ofSeconds(15);

    static final int ATTEMPTS = 3;

    private Timeouts() {}
}

package io.deltafeed.publisher.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

public enum State {
    /** It has not started yet, or it is changing hands and its new owner has not looked at it. */
    STARTING,
    CURRENT,
    BEHIND,
    /** The configuration holds it where it is. */
    PAUSED,
    /** A transient fault is in the way. */
    RETRYING,
    /** Somebody has to act. */
    STOPPED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

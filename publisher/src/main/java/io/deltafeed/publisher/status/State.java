package io.deltafeed.publisher.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

public enum State {
    /** Its start has not been pinned yet, or its new owner has not looked at it. */
    STARTING,
    CURRENT,
    BEHIND,
    /** A passing fault is in the way. */
    RETRYING,
    /** Somebody has to act. */
    STOPPED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

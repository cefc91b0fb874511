package io.deltafeed.log;

import io.deltafeed.core.ErrorCode;
import java.time.Instant;

/** One end of a range, or the moment of a snapshot. */
public sealed interface Bound extends Start {
    record Version(long version) implements Bound {
        public Version {
            if (version < 0) {
                throw ErrorCode.INVALID_REQUEST.error("A version cannot be negative, as " + version + " is.");
            }
        }
    }

    record Time(Instant time) implements Bound {}
}

package io.deltafeed.kernel;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Memory;
import java.util.Locale;

/** What a log file may make this process hold at once. Running out of memory would stop every table. */
final class LogLimits {

    /** Refuses any one part of a log checkpoint that is too large. Whoever reads a snapshot reserves for the sum. */
    static final Memory PAGES = bytes -> {
        if (bytes > HeapPlan.MAX_LOG_PAGE_BYTES) {
            throw exceeded(
                    "One of its pages has more than %,d bytes, an eighth of the heap.", HeapPlan.MAX_LOG_PAGE_BYTES);
        }
    };

    private LogLimits() {}

    static DeltafeedException actionTooLarge() {
        return exceeded(
                "One of its actions has more than %,d characters, a 64th of the heap.", HeapPlan.MAX_ACTION_CHARS);
    }

    private static DeltafeedException exceeded(String what, long limit) {
        return ErrorCode.LIMIT_EXCEEDED.error(String.format(Locale.ROOT, what, limit) + " Raise -Xmx.");
    }
}

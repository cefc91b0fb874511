package io.deltafeed.kernel;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.Memory;
import java.util.Locale;

/** What a log file may make this process hold at once. Running out of memory would stop every table. */
final class LogLimits {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** The text of one action is copied several times on its way into a line, and commits are read in parallel. */
    static final int MAX_ACTION_CHARS = (int) Math.min(HEAP_BYTES / 64, 64 << 20);

    private static final long MAX_PAGE_BYTES = HEAP_BYTES / 8;

    /** Refuses any one part of a log checkpoint that is too large. Whoever reads a snapshot reserves for the sum. */
    static final Memory PAGES = new Memory() {
        @Override
        public void reserve(long bytes) {
            if (bytes > MAX_PAGE_BYTES) {
                throw exceeded("One of its pages has more than %,d bytes, an eighth of the heap.", MAX_PAGE_BYTES);
            }
        }

        @Override
        public void release(long bytes) {}
    };

    private LogLimits() {}

    static DeltafeedException actionTooLarge() {
        return exceeded("One of its actions has more than %,d characters, a 64th of the heap.", MAX_ACTION_CHARS);
    }

    private static DeltafeedException exceeded(String what, long limit) {
        return ErrorCode.LIMIT_EXCEEDED.error(String.format(Locale.ROOT, what, limit) + " Raise -Xmx.");
    }
}

package io.deltafeed.publisher.rows;

import io.deltafeed.core.DeltafeedException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Tells a bug in the topology from the failures of Kafka, which end the topology in the same way. */
final class Bugs {
    private Bugs() {}

    /** Null unless the failure is a bug. */
    static @Nullable DeltafeedException in(Throwable failure) {
        if (DeltafeedException.within(failure) != null) {
            return null;
        }
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        boolean isBug = root instanceof Error
                || (root instanceof RuntimeException && !(root instanceof KafkaException) && !isFromAClient(root));
        return isBug ? DeltafeedException.unexpected(root) : null;
    }

    /** A client that an outage has closed or left in doubt refuses its next call with a plain Java exception. */
    private static boolean isFromAClient(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        return frames.length > 0 && frames[0].getClassName().startsWith("org.apache.kafka.clients.");
    }
}

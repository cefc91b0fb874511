package io.deltafeed.kernel;

import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.TableConfig;
import io.deltafeed.actions.Metadata;
import java.time.Duration;
import java.util.Map;

/** How long a table's properties protect its history. */
public final class Retention {
    private Retention() {}

    /** The time after a commit from which VACUUM may delete its data files, or log cleanup the commit itself. */
    public static Duration of(Metadata metadata) {
        return Duration.ofMillis(Math.min(
                millis(TableConfig.TOMBSTONE_RETENTION, metadata), millis(TableConfig.LOG_RETENTION, metadata)));
    }

    /** A value that is no interval protects nothing, so Delta's default holds. */
    private static long millis(TableConfig<Long> property, Metadata metadata) {
        try {
            return property.fromMetadata(Map.of(property.getKey(), metadata.setting(property.getKey())));
        } catch (IllegalArgumentException | ArithmeticException | KernelException absentOrMalformed) {
            return property.fromMetadata(Map.of());
        }
    }
}

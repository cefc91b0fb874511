package io.deltafeed.config;

import java.time.Instant;

/** Where a table without a checkpoint starts to be published. */
public sealed interface StartFrom {
    record Earliest() implements StartFrom {}

    record Latest() implements StartFrom {}

    record Snapshot() implements StartFrom {}

    record Version(long version) implements StartFrom {}

    record Timestamp(Instant time) implements StartFrom {}
}

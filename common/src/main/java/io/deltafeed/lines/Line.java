package io.deltafeed.lines;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import org.jspecify.annotations.Nullable;

/** One line of a response or one Kafka record, before it has a format. A null version or time is left out. */
public sealed interface Line {
    record ProtocolLine(Protocol protocol, @Nullable Long version) implements Line {}

    record MetadataLine(Metadata metadata, @Nullable Long version) implements Line {}

    sealed interface FileLine extends Line {
        FileAction file();

        @Nullable
        Long version();

        @Nullable
        Long timestampMillis();

        /** The metadata in force at its version. */
        Metadata metadata();
    }

    /** A file that a commit added or removed, or one of its change files. */
    record ChangeLine(FileAction file, Long version, Long timestampMillis, Metadata metadata) implements FileLine {}

    /** A live file of a snapshot. */
    record SnapshotLine(
            AddFile file, @Nullable Long version, @Nullable Long timestampMillis, Metadata metadata)
            implements FileLine {}
}

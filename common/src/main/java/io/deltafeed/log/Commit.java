package io.deltafeed.log;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import org.jspecify.annotations.Nullable;

/** One version of a table. HTTP and Kafka both take its meaning from here. */
public interface Commit {
    long version();

    /** The time of its changes. */
    long timestampMillis();

    /** The time of the rows in its snapshot. This is exact also for a version without changes, so it may wait for a server. */
    default long snapshotMillis() {
        return timestampMillis();
    }

    /** Hex digits that tell this commit from another of the same version. */
    String digest();

    /** Whether this is the commit that once had that {@link #digest}. */
    default boolean hasDigest(String stored) {
        return digest().equals(stored);
    }

    /** The protocol that this commit sets, if it may set one. */
    @Nullable
    Protocol protocol();

    /** The metadata that this commit sets, if it may set any. */
    @Nullable
    Metadata metadata();

    /** The state at this version. */
    TableState state();

    /** The state at this version, given the state at the one before or at this one. That spares any reading. */
    default TableState applyTo(TableState before) {
        Protocol protocol = protocol();
        Metadata metadata = metadata();
        return protocol == null && metadata == null
                ? before
                : new TableState(
                        requireNonNullElse(protocol, before.protocol()),
                        requireNonNullElse(metadata, before.metadata()));
    }

    long fileCount(Feed feed);

    /** The files that are this commit's changes, in an order that is the same at every reading. */
    Sequence<FileAction> files(Feed feed);

    /** About how many bytes the list of its files has. */
    long listBytes();
}

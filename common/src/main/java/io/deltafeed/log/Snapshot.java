package io.deltafeed.log;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Sequence;

/** A table's live files at one version. */
public interface Snapshot {
    default long version() {
        return pin().version();
    }

    SnapshotPin pin();

    /** Streams them, in an order that depends on the pin alone. */
    Sequence<AddFile> files();

    /** Fails now for whatever {@link #files} would fail for later, and counts the files. */
    long verify();

    /** About how many bytes {@link #files} reads. */
    long listBytes();
}

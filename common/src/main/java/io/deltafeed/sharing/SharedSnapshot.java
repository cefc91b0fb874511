package io.deltafeed.sharing;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;

/** A snapshot that a share has listed. Its order depends on its files alone, so their digest pins it. */
record SharedSnapshot(SnapshotPin pin, SharedFiles.Held held) implements Snapshot {
    static SharedSnapshot of(long version, SharedFiles.Held held) {
        String digest = ShareDigest.of(held.answer().tableId(), held.answer().filesOf(version));
        return new SharedSnapshot(new SnapshotPin(version, "", digest), held);
    }

    @Override
    public Sequence<AddFile> files() {
        return list().actions().map(AddFile.class::cast);
    }

    @Override
    public long verify() {
        return list().count();
    }

    @Override
    public long listBytes() {
        return list().actionBytes();
    }

    private FileList list() {
        return held.answer().filesOf(version());
    }
}

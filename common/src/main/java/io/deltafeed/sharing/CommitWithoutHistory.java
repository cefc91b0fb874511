package io.deltafeed.sharing;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;

/**
 * The latest version of a table whose history is not shared. It has a state and a snapshot, but no changes that can be read.
 *
 * @param timestampMillis when it was seen, since such a share tells no times
 * @param refusal why its changes cannot be read
 */
record CommitWithoutHistory(long version, TableState state, long timestampMillis, DeltafeedException refusal)
        implements Commit {
    @Override
    public String digest() {
        return ShareDigest.withoutFiles(state.metadata().id());
    }

    @Override
    public boolean hasDigest(String stored) {
        return ShareDigest.agree(digest(), stored);
    }

    @Override
    public Protocol protocol() {
        return state.protocol();
    }

    @Override
    public Metadata metadata() {
        return state.metadata();
    }

    @Override
    public long fileCount(Feed feed) {
        throw refusal;
    }

    @Override
    public Sequence<FileAction> files(Feed feed) {
        throw refusal;
    }

    @Override
    public long listBytes() {
        return 0;
    }
}

package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.remote.Reach;
import java.util.Map;

/**
 * All pages of a share's answer about a range of versions, or about a snapshot.
 *
 * @param tableVersion what its header says, or -1
 * @param state at the first version
 * @param protocols those that later versions set, by version
 * @param files has each version of the range
 * @param reach the outermost at which one of its pages was given, which limits where its URLs may point
 */
record Answer(
        long tableVersion,
        TableState state,
        Map<Long, Protocol> protocols,
        Map<Long, Metadata> metadata,
        Map<Long, FileList> files,
        Reach reach) {
    FileList filesOf(long version) {
        return requireNonNull(files.get(version));
    }

    /**
     * Whether it has no file from that version on, and began before it. A server that lags behind may end a range early
     * without a word, but it refuses a range that begins after its latest version.
     */
    boolean mayEndBefore(long version) {
        return files.containsKey(version - 1)
                && files.entrySet().stream()
                        .allMatch(later ->
                                later.getKey() < version || later.getValue().count() == 0);
    }

    String tableId() {
        return state.metadata().id();
    }
}

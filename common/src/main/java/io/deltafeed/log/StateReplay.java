package io.deltafeed.log;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.StoredFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the protocol and metadata at one version, reading back no further than the nearest that are known. */
final class StateReplay {
    private final CommitReader reader;
    private @Nullable TableState cached;
    private @Nullable Protocol protocol;
    private @Nullable Metadata metadata;

    private StateReplay(CommitReader reader) {
        this.reader = reader;
    }

    static TableState stateAt(long version, LogHistory history, CommitReader reader) {
        StateReplay replay = new StateReplay(reader);
        return replay.replay(history.segmentForState(version, replay::isKnownAt));
    }

    /** Saves later replays from going back past a commit whose state is known. */
    static void remember(CommitReader reader, StoredFile commit, TableState state) {
        reader.cache().put(reader.key(TableState.class, commit), state, bytes(state));
    }

    static @Nullable TableState recall(CommitReader reader, StoredFile commit) {
        return reader.cache().find(reader.key(TableState.class, commit));
    }

    private boolean isKnownAt(StoredFile commit) {
        cached = recall(reader, commit);
        return cached != null;
    }

    private TableState replay(LogSegment segment) {
        List<CommitFile> commits = segment.commits();
        List<CommitFile> unknown = cached == null ? commits : commits.subList(0, commits.size() - 1);
        try (Sequence<CommitSummary> newestFirst =
                reader.summarize(Sequence.of(unknown), commit -> commit, (commit, summary) -> summary)) {
            CommitSummary summary;
            while (!isComplete() && (summary = newestFirst.next()) != null) {
                take(summary.protocol());
                take(summary.metadata());
            }
        }
        LogCheckpoint checkpoint = segment.checkpoint();
        TableState base = checkpoint == null ? cached : new Checkpoints(reader).state(checkpoint);
        if (base != null) {
            take(base.protocol());
            take(base.metadata());
        }
        TableState state = state(segment.version());
        if (!unknown.isEmpty()) {
            remember(reader, unknown.get(0).file(), state);
        }
        return state;
    }

    private void take(@Nullable Action action) {
        if (protocol == null && action instanceof Protocol newest) {
            protocol = newest;
        } else if (metadata == null && action instanceof Metadata newest) {
            metadata = newest;
        }
    }

    private boolean isComplete() {
        return protocol != null && metadata != null;
    }

    private TableState state(long version) {
        if (protocol == null || metadata == null) {
            throw ErrorCode.LOG_CORRUPT.error("The log has no " + (protocol == null ? "protocol" : "metaData")
                    + " action at or before version " + version + ". Restore its files from a backup.");
        }
        return new TableState(reader.shown(protocol), metadata);
    }

    static long bytes(TableState state) {
        return state.metadata().schemaString().length() + 1000L;
    }
}

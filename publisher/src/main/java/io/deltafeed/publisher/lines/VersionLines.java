package io.deltafeed.publisher.lines;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.Line.SnapshotLine;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Commit;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.TableVersion;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records of one version, from a checkpoint's position in it. It looks one line ahead, to mark the last. */
final class VersionLines implements AutoCloseable {
    private final Anchor anchor;

    private final @Nullable String whereDigest;
    private final boolean snapshot;
    private final long fileCount;
    private final Sequence<Line> lines;
    private long index;
    private @Nullable Line ahead;

    VersionLines(PublishedTable table, FileFilter allowed, Checkpoint from, TableVersion version) {
        Commit commit = version.commit();
        TableState state = version.state();
        table.requireFormatCarries(commit.version(), state);
        LineSelection selection = table.selection();
        boolean first = commit.version() == from.lines().start();
        SnapshotPin pin = first ? from.lines().snapshot() : null;
        List<Line> opening = first ? selection.head(commit.version(), state) : selection.stateChanges(commit);
        Snapshot live = pin == null ? null : table.deltaLog().snapshot(pin);
        this.fileCount = live == null ? commit.fileCount(table.publish().feed()) : live.verify();
        Sequence<Line> files = live == null
                ? selection.files(commit, state.metadata(), allowed)
                : liveFiles(live, allowed, commit, state.metadata());

        this.anchor = version.anchor();
        this.whereDigest = table.whereDigest();
        this.snapshot = pin != null;
        this.index = Objects.requireNonNullElse(from.position(), 0L);
        this.lines = files.after(opening).skip(index);
        try {
            this.ahead = lines.next();
        } catch (RuntimeException e) {
            lines.close();
            throw e;
        }
    }

    boolean hasNext() {
        return ahead != null;
    }

    LineRecord next(LineEncoder encoder) {
        byte[] value = encoder.encode(Objects.requireNonNull(ahead));
        ahead = lines.next();
        return new LineRecord(anchor, index++, fileCount, ahead == null, snapshot, value);
    }

    /** The checkpoint after the records taken so far. */
    Checkpoint reached(Checkpoint from) {
        return hasNext() ? from.advancedTo(anchor, index).withWhere(whereDigest) : from.advancedTo(anchor, null);
    }

    @Override
    public void close() {
        lines.close();
    }

    private static Sequence<Line> liveFiles(Snapshot snapshot, FileFilter allowed, Commit commit, Metadata metadata) {
        Predicate<FileAction> isAllowed = allowed.at(commit.version(), metadata);
        Long version = commit.version();
        Long timestamp = commit.timestampMillis();
        return snapshot.files().filter(isAllowed).map(file -> new SnapshotLine(file, version, timestamp, metadata));
    }
}

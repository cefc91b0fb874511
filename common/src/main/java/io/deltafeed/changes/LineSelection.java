package io.deltafeed.changes;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.Line.ChangeLine;
import io.deltafeed.lines.Line.MetadataLine;
import io.deltafeed.lines.Line.ProtocolLine;
import io.deltafeed.log.Commit;
import io.deltafeed.policy.FileFilter;
import java.util.ArrayList;
import java.util.List;

/**
 * Which lines a commit gives. Both HTTP queries and the publisher take their lines from here, so they cannot disagree.
 *
 * @param laterProtocols never true in parquet format, which has no line for them
 */
public record LineSelection(Feed feed, LineFormat format, boolean laterMetadata, boolean laterProtocols) {
    public LineSelection {
        laterProtocols = laterProtocols && format == LineFormat.DELTA;
    }

    /** The two lines that open a response or a topic. */
    public List<Line> head(long version, TableState state) {
        return List.of(
                new ProtocolLine(state.protocol(), laterProtocols ? version : null),
                new MetadataLine(state.metadata(), version));
    }

    /** The protocol and metadata lines of a commit that comes after the start. */
    public List<Line> stateChanges(Commit commit) {
        List<Line> lines = new ArrayList<>(0);
        Protocol protocol = commit.protocol();
        if (protocol != null && laterProtocols) {
            lines.add(new ProtocolLine(protocol, commit.version()));
        }
        Metadata metadata = commit.metadata();
        if (metadata != null && laterMetadata) {
            lines.add(new MetadataLine(metadata, commit.version()));
        }
        return lines;
    }

    /** A commit's file lines, without the files that a policy keeps back. */
    public Sequence<Line> files(Commit commit, Metadata metadata, FileFilter allowed) {
        Long version = commit.version();
        Long timestamp = commit.timestampMillis();
        return commit.files(feed.at(metadata.recordsChanges()))
                .filter(allowed.of(commit, metadata))
                .map(file -> new ChangeLine(file, version, timestamp, metadata));
    }

    LineSelection in(LineFormat chosen) {
        return new LineSelection(feed, chosen, laterMetadata, laterProtocols);
    }
}

package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The commits of a short range. Their states and digests come from the range's data changes, which a share gives whether or not
 * the table has a change feed. The feed is asked for when it is first wanted, for all versions that follow with it on. Thread-safe.
 */
final class CommitWindow {
    private final TableCalls calls;
    private final SharedFiles files;
    private final SharedFiles.Held dataChanges;
    private final long firstVersion;
    private final List<Commit> commits = new ArrayList<>();

    // Guarded by this.
    private final Map<Long, SharedFiles.Held> feeds = new HashMap<>();

    CommitWindow(TableCalls calls, SharedFiles files, long firstVersion, long lastVersion) {
        this.calls = calls;
        this.files = files;
        this.firstVersion = firstVersion;
        Answer answer = calls.files(Query.FILES, firstVersion, lastVersion);
        if (answer.mayEndBefore(lastVersion)
                && calls.files(Query.FILES, lastVersion, lastVersion)
                                .filesOf(lastVersion)
                                .count()
                        > 0) {
            throw ErrorCode.SHARE_UNAVAILABLE.error(
                    "The share has given version " + lastVersion + " once with files, and once without.");
        }
        this.dataChanges = files.hold(Query.FILES, answer);
        TableState state = answer.state();
        for (long version = firstVersion; version <= lastVersion; version++) {
            Commit commit = new SharedCommit(version, state);
            commits.add(commit);
            state = commit.state();
        }
    }

    List<Commit> commits() {
        return commits;
    }

    private TableState stateAt(long version) {
        return commits.get((int) (version - firstVersion)).state();
    }

    private synchronized FileList feedAt(long version) {
        SharedFiles.Held known = feeds.get(version);
        if (known == null || mayBeCutOff(known.answer(), version)) {
            long last = version;
            while (known == null
                    && last + 1 < firstVersion + commits.size()
                    && stateAt(last + 1).metadata().recordsChanges()) {
                last++;
            }
            SharedFiles.Held held = files.hold(Query.CHANGES, askForFeed(version, last));
            if (!held.answer().tableId().equals(stateAt(version).metadata().id())) {
                throw ErrorCode.TABLE_REPLACED.error(
                        "The table has been replaced: its id has changed between two answers of the share.");
            }
            held.answer().files().keySet().forEach(covered -> feeds.put(covered, held));
        }
        return requireNonNull(feeds.get(version)).answer().filesOf(version);
    }

    /** A MERGE that changed no row also has data changes and no feed, so only asking again tells the two apart. */
    private boolean mayBeCutOff(Answer feed, long version) {
        return feed.mayEndBefore(version)
                && dataChanges.answer().filesOf(version).count() > 0;
    }

    private Answer askForFeed(long version, long lastVersion) {
        try {
            return calls.files(Query.CHANGES, version, lastVersion);
        } catch (DeltafeedException e) {
            if (e.code().fault() == ErrorCode.Fault.TABLE && version < lastVersion) {
                // The fault may be that of a later version.
                return askForFeed(version, version);
            }
            throw e.code() != ErrorCode.HISTORY_LOST
                    ? e
                    : ErrorCode.FEED_OFF.error("The share does not give the change feed of version " + version + ". "
                            + e.getMessage() + " Only the feed 'files' can be read from it.");
        }
    }

    private final class SharedCommit implements Commit {
        private final long version;
        private final TableState before;
        private final TableState state;

        SharedCommit(long version, TableState before) {
            this.version = version;
            this.before = before;
            this.state = applyTo(before);
        }

        @Override
        public long version() {
            return version;
        }

        /** A share tells times only on file lines. So a version without files gets the nearest time that is known, for lags. */
        @Override
        public long timestampMillis() {
            Long created = version == 0 ? state.metadata().createdTime() : null;
            return exactMillis()
                    .orElseGet(() -> created != null
                            ? created
                            : LongStream.range(version, firstVersion + commits.size())
                                    .flatMap(later -> dataChanges.answer().filesOf(later).timestampMillis().stream())
                                    .findFirst()
                                    .orElseGet(System::currentTimeMillis));
        }

        @Override
        public long snapshotMillis() {
            return exactMillis().orElseGet(() -> calls.snapshotMillis(version).orElseGet(this::timestampMillis));
        }

        @Override
        public String digest() {
            return ShareDigest.of(state.metadata().id(), dataChanges.answer().filesOf(version));
        }

        @Override
        public boolean hasDigest(String stored) {
            return ShareDigest.agree(digest(), stored);
        }

        /** An answer does not say whether its first version has set what it opens with. */
        @Override
        public @Nullable Protocol protocol() {
            return version == firstVersion
                    ? before.protocol()
                    : dataChanges.answer().protocols().get(version);
        }

        @Override
        public @Nullable Metadata metadata() {
            return version == firstVersion
                    ? before.metadata()
                    : dataChanges.answer().metadata().get(version);
        }

        @Override
        public TableState state() {
            return state;
        }

        @Override
        public long fileCount(Feed feed) {
            return listOf(feed).count();
        }

        @Override
        public Sequence<FileAction> files(Feed feed) {
            FileList list = listOf(feed);
            if (list.lacksPartitionValues()
                    && !before.metadata().partitionColumns().isEmpty()
                    && !state.metadata().partitionColumns().isEmpty()) {
                throw ErrorCode.LOG_CORRUPT.error(
                        "Version " + version
                                + " removes a file, and the share does not give that file's partition values. Ask the share's provider.");
            }
            return list.actions();
        }

        @Override
        public long listBytes() {
            return dataChanges.answer().filesOf(version).actionBytes();
        }

        private FileList listOf(Feed feed) {
            return feed != Feed.FILES && state.metadata().recordsChanges()
                    ? feedAt(version)
                    : dataChanges.answer().filesOf(version);
        }

        /** A version may have change files and no data changes. */
        private OptionalLong exactMillis() {
            OptionalLong ofData = dataChanges.answer().filesOf(version).timestampMillis();
            synchronized (CommitWindow.this) {
                SharedFiles.Held feed = feeds.get(version);
                return ofData.isPresent() || feed == null
                        ? ofData
                        : feed.answer().filesOf(version).timestampMillis();
            }
        }
    }
}

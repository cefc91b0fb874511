package io.deltafeed.log;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.CommitInfo;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.IncompleteFile;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Digests;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.kernel.LogReader;
import io.deltafeed.kernel.VectorFiles;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.TableFiles;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What one pass over a commit file learns. It is small however many files the commit has.
 *
 * @param fileActions kept only for a small commit; a large one is streamed again when its files are wanted
 */
record CommitSummary(
        String digest,
        @Nullable Protocol protocol,
        @Nullable Metadata metadata,
        @Nullable Long inCommitTimestamp,
        boolean isMergeThatChangedNoRow,
        Tally cdcFiles,
        Tally dataChanges,
        @Nullable List<Action> fileActions,
        long longestLineChars,
        long heapBytes) {

    static final int SMALL_COMMIT_BYTES = 2 << 20;

    /** @param refusal why the first of the files that may not be shared may not */
    record Tally(long count, long bareRemoves, @Nullable DeltafeedException refusal) {
        static final Tally NONE = new Tally(0, 0, null);
    }

    /** @param cores a permit is held while a small commit is parsed, and none while it is downloaded */
    static CommitSummary read(CommitFile commit, TableFiles files, Semaphore cores) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        Builder summary = new Builder(commit.version(), files, commit.file().size());
        LogReader reader = new LogReader(files);
        Supplier<InputStream> open = () -> CatalogManaged.open(files, commit);
        if (commit.file().size() > SMALL_COMMIT_BYTES) {
            reader.commit(commit.version(), () -> new DigestInputStream(open.get(), digest))
                    .forEach(summary::add);
        } else {
            byte[] bytes = LogReader.download(commit.version(), open);
            cores.acquireUninterruptibly();
            try {
                digest.update(bytes);
                reader.commit(commit.version(), () -> new ByteArrayInputStream(bytes))
                        .forEach(summary::add);
            } finally {
                cores.release();
            }
        }
        return summary.build(Digests.hex(digest.digest()));
    }

    /** The file that an action concerns, as far as the log describes it; null if it concerns none. */
    static @Nullable FileAction fileOf(Action action) {
        if (action instanceof BareRemove bare) {
            return bare.known();
        } else if (action instanceof IncompleteFile incomplete) {
            return incomplete.known();
        }
        return action instanceof FileAction file ? file : null;
    }

    /** Refuses a file or its deletion vector that lies outside the table. */
    static void requireInside(TableFiles files, FileAction file) {
        files.resolve(file.path());
        DeletionVector vector = file.deletionVector();
        if (vector != null && !vector.isInline()) {
            files.resolve(VectorFiles.path(vector));
        }
    }

    private static final class Builder {
        private final long version;
        private final TableFiles files;
        private final @Nullable List<Action> fileActions;
        private long longestLineChars;
        private long heapBytes;
        private @Nullable Protocol protocol;
        private @Nullable Metadata metadata;
        private @Nullable CommitInfo info;
        private Tally cdcFiles = Tally.NONE;
        private Tally dataChanges = Tally.NONE;

        Builder(long version, TableFiles files, long fileBytes) {
            this.version = version;
            this.files = files;
            this.fileActions = fileBytes <= SMALL_COMMIT_BYTES ? new ArrayList<>() : null;
            this.heapBytes = fileActions == null ? 0 : fileBytes;
        }

        void add(Action action) {
            FileAction file = fileOf(action);
            if (file != null) {
                addFile(action, file);
            } else if (action instanceof Protocol changed) {
                protocol = changed;
            } else if (action instanceof Metadata changed) {
                metadata = changed;
                heapBytes += changed.schemaString().length();
                longestLineChars =
                        Math.max(longestLineChars, changed.schemaString().length());
            } else if (action instanceof CommitInfo first && info == null) {
                info = first;
            }
        }

        CommitSummary build(String digest) {
            return new CommitSummary(
                    digest,
                    protocol,
                    metadata,
                    info == null ? null : info.inCommitTimestamp(),
                    info != null && info.isMergeThatChangedNoRow(),
                    cdcFiles,
                    dataChanges,
                    fileActions == null ? null : List.copyOf(fileActions),
                    longestLineChars,
                    heapBytes);
        }

        private void addFile(Action action, FileAction file) {
            if (file instanceof CdcFile) {
                cdcFiles = count(cdcFiles, action, file);
            } else if (file.dataChange()
                    || (action instanceof IncompleteFile incomplete && incomplete.lacksDataChange())) {
                dataChanges = count(dataChanges, action, file);
            }
            longestLineChars = Math.max(longestLineChars, file.textChars());
            if (fileActions != null) {
                fileActions.add(action);
                // Object headers roughly take the room of the JSON's field names; maps take more.
                heapBytes += 32
                        + mapBytes(file.partitionValues())
                        + (file instanceof AddFile add ? mapBytes(add.tags()) : 0);
            }
        }

        private Tally count(Tally tally, Action action, FileAction file) {
            return new Tally(
                    tally.count() + 1,
                    tally.bareRemoves() + (action instanceof BareRemove ? 1 : 0),
                    tally.refusal() != null ? tally.refusal() : refusalOf(action, file));
        }

        private @Nullable DeltafeedException refusalOf(Action action, FileAction file) {
            if (action instanceof IncompleteFile incomplete) {
                String kind = file instanceof AddFile ? "add" : file instanceof RemoveFile ? "remove" : "cdc";
                return ErrorCode.LOG_CORRUPT.error("The commit of version " + version + " is corrupt: " + kind
                        + " has no " + (incomplete.lacksDataChange() ? "dataChange" : "size")
                        + ". Restore the file from a backup, or start at a later version.");
            }
            try {
                requireInside(files, file);
                return null;
            } catch (DeltafeedException outside) {
                return outside;
            }
        }

        private static long mapBytes(@Nullable Map<String, @Nullable String> map) {
            return map == null || map.isEmpty() ? 0 : 130L * map.size() + (map.size() == 1 ? 0 : 170);
        }
    }
}

package io.deltafeed.log;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.CommitInfo;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Digests;
import io.deltafeed.kernel.LogReader;
import io.deltafeed.kernel.VectorFiles;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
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
        long heapBytes) {

    static final int SMALL_COMMIT_BYTES = 2 << 20;

    /** @param refusal why the first of the files that may not be shared may not */
    record Tally(long count, long bareRemoves, @Nullable DeltafeedException refusal) {
        static final Tally NONE = new Tally(0, 0, null);
    }

    static CommitSummary read(long version, StoredFile file, TableFiles files) {
        MessageDigest digest = Digests.sha256();
        Builder summary = new Builder(files, file.size());
        new LogReader(files).commit(version, file, digest).forEach(summary::add);
        return summary.build(HexFormat.of().formatHex(digest.digest()));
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
        private final TableFiles files;
        private final @Nullable List<Action> fileActions;
        private long heapBytes;
        private @Nullable Protocol protocol;
        private @Nullable Metadata metadata;
        private @Nullable CommitInfo info;
        private Tally cdcFiles = Tally.NONE;
        private Tally dataChanges = Tally.NONE;

        Builder(TableFiles files, long fileBytes) {
            this.files = files;
            this.fileActions = fileBytes <= SMALL_COMMIT_BYTES ? new ArrayList<>() : null;
            this.heapBytes = fileActions == null ? 0 : fileBytes;
        }

        void add(Action action) {
            if (action instanceof FileAction file) {
                addFile(action, file);
            } else if (action instanceof BareRemove bare) {
                addFile(action, bare.known());
            } else if (action instanceof Protocol changed) {
                protocol = changed;
            } else if (action instanceof Metadata changed) {
                metadata = changed;
                heapBytes += changed.schemaString().length();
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
                    heapBytes);
        }

        private void addFile(Action action, FileAction file) {
            if (file instanceof CdcFile) {
                cdcFiles = count(cdcFiles, file, false);
            } else if (file.dataChange()) {
                dataChanges = count(dataChanges, file, action instanceof BareRemove);
            }
            if (fileActions != null) {
                fileActions.add(action);
                // Object headers roughly take the room of the JSON's field names; maps take more.
                heapBytes += 32
                        + mapBytes(file.partitionValues())
                        + (file instanceof AddFile add ? mapBytes(add.tags()) : 0);
            }
        }

        private Tally count(Tally tally, FileAction file, boolean bare) {
            DeltafeedException refusal = tally.refusal();
            if (refusal == null) {
                try {
                    requireInside(files, file);
                } catch (DeltafeedException outside) {
                    refusal = outside;
                }
            }
            return new Tally(tally.count() + 1, tally.bareRemoves() + (bare ? 1 : 0), refusal);
        }

        private static long mapBytes(@Nullable Map<String, @Nullable String> map) {
            return map == null || map.isEmpty() ? 0 : 130L * map.size() + (map.size() == 1 ? 0 : 170);
        }
    }
}

package io.deltafeed.log;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sizes and partition values that a commit's bare removes leave out, by path. */
record RemovedFiles(Map<String, Facts> byPath) {
    static final RemovedFiles NONE = new RemovedFiles(Map.of());

    private static final int BYTES_PER_FILE = 400;

    record Facts(Map<String, @Nullable String> partitionValues, long size) {}

    static RemovedFiles of(DeltaLog log, LogCommit commit) {
        CommitReader reader = log.reader();
        return reader.cache()
                .get(
                        reader.key(RemovedFiles.class, commit.listed().file()),
                        () -> find(log, commit),
                        found -> (long) BYTES_PER_FILE * found.byPath().size());
    }

    RemoveFile complete(BareRemove bare) {
        RemoveFile known = bare.known();
        Facts facts = Objects.requireNonNull(byPath.get(known.path()));
        // Spark refuses to read the changes of a remove that does not say that it has both.
        boolean extendedFileMetadata = true;
        return new RemoveFile(
                known.path(),
                bare.lacksPartitionValues() ? facts.partitionValues() : known.partitionValues(),
                bare.lacksSize() ? facts.size() : known.size(),
                known.deletionTimestamp(),
                known.dataChange(),
                extendedFileMetadata,
                known.stats(),
                known.tags(),
                known.deletionVector(),
                known.baseRowId(),
                known.defaultRowCommitVersion());
    }

    private static RemovedFiles find(DeltaLog log, LogCommit commit) {
        TableFiles files = log.files();
        // A commit that sets metadata may have changed the partitioning of the files that it removes.
        boolean unpartitioned = commit.metadata() == null
                && isUnpartitioned(log.stateAt(commit.version()).metadata());
        Map<String, Facts> found = new HashMap<>();
        Map<Location, String> wanted = new HashMap<>();
        commit.actions().forEach(action -> {
            if (action instanceof BareRemove bare && bare.known().dataChange()) {
                RemoveFile known = bare.known();
                Location location = files.resolve(known.path());
                Optional<Long> size = bare.lacksPartitionValues() && !unpartitioned
                        ? Optional.empty()
                        : bare.lacksSize() ? files.stat(location).map(StoredFile::size) : Optional.of(known.size());
                size.ifPresentOrElse(
                        bytes -> found.put(known.path(), new Facts(Map.of(), bytes)),
                        () -> wanted.put(location, known.path()));
            }
        });
        if (!wanted.isEmpty() && commit.version() > 0) {
            findEarlierAdds(log, commit.version() - 1, wanted, found);
        }
        if (!wanted.isEmpty()) {
            throw ErrorCode.FILE_MISSING.error(
                    "Version " + commit.version() + " removes '"
                            + wanted.values().iterator().next()
                            + "' without its size or partition values, and neither storage nor an earlier add still has them. Start at a later version.");
        }
        return new RemovedFiles(found);
    }

    private static boolean isUnpartitioned(Metadata metadata) {
        return metadata.hasSchema() && metadata.partitionColumns().isEmpty();
    }

    private static void findEarlierAdds(
            DeltaLog log, long version, Map<Location, String> wanted, Map<String, Facts> found) {
        try (Sequence<AddFile> live = log.snapshot(version).files()) {
            for (AddFile add = live.next(); add != null && !wanted.isEmpty(); add = live.next()) {
                Location location = LiveFiles.locate(log.files(), add);
                String path = location == null ? null : wanted.remove(location);
                if (path != null) {
                    found.put(path, new Facts(add.partitionValues(), add.size()));
                }
            }
        } catch (DeltafeedException e) {
            if (e.code() != ErrorCode.HISTORY_LOST) {
                throw e;
            }
        }
    }
}

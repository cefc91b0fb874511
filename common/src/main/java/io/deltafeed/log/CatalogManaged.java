package io.deltafeed.log;

import io.deltafeed.actions.Protocol;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.kernel.LogReader;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The table feature by which a catalog, and not storage, decides which commits count. */
public final class CatalogManaged {
    /** Its name, and the one that it had as a preview. */
    public static final Set<String> FEATURES = Set.of("catalogManaged", "catalogOwned-preview");

    private static final String STAGED_FOLDER = "_staged_commits";

    private CatalogManaged() {}

    /** Whoever gets a table from deltafeed needs no catalog, and would refuse a protocol that asks for one. */
    static Protocol withoutFeature(Protocol protocol) {
        return new Protocol(
                protocol.minReaderVersion(),
                protocol.minWriterVersion(),
                withoutFeature(protocol.readerFeatures()),
                withoutFeature(protocol.writerFeatures()));
    }

    private static @Nullable List<String> withoutFeature(@Nullable List<String> features) {
        return features == null
                ? null
                : features.stream()
                        .filter(feature -> !FEATURES.contains(feature))
                        .toList();
    }

    /** It has no tag. None is needed, since its name holds a UUID and it is never rewritten. */
    static StoredFile fileOf(RatifiedCommits.Staged commit, Location log) {
        return new StoredFile(
                log.child(STAGED_FOLDER).child(commit.fileName()), commit.size(), commit.modifiedMillis(), "");
    }

    /** Opens a commit. A staged one may have been published and removed since the catalog named it. */
    static InputStream open(TableFiles files, CommitFile commit) {
        try {
            return files.open(commit.file());
        } catch (DeltafeedException e) {
            Location log = files.root().child(LogFolder.NAME);
            Location listed = commit.file().location();
            if (e.code() != ErrorCode.FILE_MISSING
                    || !listed.equals(log.child(STAGED_FOLDER).child(listed.name()))) {
                throw e;
            }
            return files.open(files.stat(log.child(LogReader.commitName(commit.version())))
                    .orElseThrow(() -> ErrorCode.COMMIT_MISSING.error(
                            "The catalog has ratified " + Json.MAPPER.writeValueAsString(listed.name())
                                    + ", but that is neither in " + STAGED_FOLDER + " nor published. Restore its file.",
                            e)));
        }
    }
}

package io.deltafeed.log;

import io.deltafeed.storage.StoredFile;
import java.util.List;

/**
 * The log files that make up a table at one version.
 *
 * @param checkpoint empty if the commits reach back far enough
 * @param commits those after the checkpoint, newest first
 */
record LogSegment(long version, List<StoredFile> checkpoint, List<CommitFile> commits) {
    record CommitFile(long version, StoredFile file) {}

    long checkpointVersion() {
        return version - commits.size();
    }
}

package io.deltafeed.publisher.admin;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.Optional;

/**
 * Looks for data files that VACUUM has deleted from the versions that a move would publish. The log outlasts its files,
 * so nothing else shows that. It tries a sample from the first versions, since the oldest files go first.
 */
final class MissingFiles {
    private static final int MAX_VERSIONS = 50;
    private static final int FILES_PER_VERSION = 10;
    private static final int MAX_FILES = 100;

    private MissingFiles() {}

    /** A warning, if a file is gone. A snapshot names only live files, which VACUUM keeps. */
    static Optional<String> after(PublishedTable table, Origin start) {
        DeltaTable deltaLog = table.deltaLog();
        long last = Math.min(deltaLog.latestVersion(), start.start() + MAX_VERSIONS - 1);
        if (start.snapshot() != null || start.start() > last) {
            return Optional.empty();
        }
        try (Sequence<Commit> commits = deltaLog.commits(start.start(), last)) {
            int tried = 0;
            for (Commit commit = commits.next(); commit != null && tried < MAX_FILES; commit = commits.next()) {
                try (Sequence<FileAction> files = commit.files(table.publish().feed())) {
                    FileAction file;
                    for (int left = FILES_PER_VERSION; left > 0 && (file = files.next()) != null; left--, tried++) {
                        if (deltaLog.dataFiles()
                                .stat(deltaLog.dataFiles().resolve(file.path()))
                                .isEmpty()) {
                            return Optional.of(warning(commit.version()));
                        }
                    }
                }
            }
            return Optional.empty();
        } catch (DeltafeedException e) {
            return Optional.of("Not all of its next versions can be read (" + e.code() + "). "
                    + Policy.redact(table.config().policy(), e).getMessage());
        }
    }

    private static String warning(long version) {
        return "A data file of version " + version + " is gone, as after VACUUM. Rows would stop there, and lines would"
                + " name a file that nobody can read. Choose a later version, or snapshot.";
    }
}

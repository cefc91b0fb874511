package io.deltafeed.log;

import io.deltafeed.storage.StoredFile;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The end of a log. Two heads are equal only while nothing has been committed and the table has not been replaced.
 *
 * @param commit null if the version is known from a checkpoint alone
 */
public record LogHead(long version, @Nullable StoredFile commit) {
    /** A writer's clock may be a little behind, and a takeover leaves a table without an owner for some seconds. */
    private static final Duration RECENT = Duration.ofSeconds(10);

    /** Text that is the same only for the same commit, without reading it. Empty where storage gives no ETag. */
    public Optional<String> stamp() {
        return Optional.ofNullable(commit)
                .filter(file -> !file.location().isLocal() && !file.tag().isEmpty())
                .map(file -> version + " " + file.size() + " " + file.modifiedMillis() + " " + file.tag());
    }

    /** Whether it was committed just before that time, or since. This decides only which table goes first. */
    public boolean isRecentAt(long millis) {
        return commit != null && commit.modifiedMillis() > millis - RECENT.toMillis();
    }
}

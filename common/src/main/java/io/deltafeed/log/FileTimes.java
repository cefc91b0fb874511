package io.deltafeed.log;

import io.deltafeed.storage.StoredFile;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Commit times from file times, made increasing as Spark does for a single version: the maximum of
 * {@code mtime(u) + (v - u)} over the commits {@code u} in {@code v-100..v}. The fixed window makes a commit's time the
 * same for every range and page that holds it.
 */
public final class FileTimes {
    public static final int LOOK_BACK_VERSIONS = 100;

    private record Candidate(long version, long timeMinusVersion) {}

    /** The commits of the window that no later one outweighs, so the first has the maximum. */
    private final Deque<Candidate> candidates = new ArrayDeque<>();

    FileTimes() {}

    /** Takes commits in order, starting {@link #LOOK_BACK_VERSIONS} before the first whose time is needed. */
    ListedCommit date(long version, StoredFile file) {
        Candidate newest = new Candidate(version, file.modifiedMillis() - version);
        while (!candidates.isEmpty() && candidates.getLast().timeMinusVersion() <= newest.timeMinusVersion()) {
            candidates.removeLast();
        }
        candidates.addLast(newest);
        while (candidates.getFirst().version() < version - LOOK_BACK_VERSIONS) {
            candidates.removeFirst();
        }
        return new ListedCommit(version, file, candidates.getFirst().timeMinusVersion() + version);
    }
}

package io.deltafeed.log;

import java.util.List;

/**
 * What the catalog of a catalog-managed table says of its commits. Those that it does not name are in the log.
 *
 * @param latestVersion whatever storage holds beyond this does not count yet
 * @param staged in any order
 */
public record RatifiedCommits(long latestVersion, List<Staged> staged) {
    public RatifiedCommits {
        staged = List.copyOf(staged);
    }

    /**
     * A commit that has won its version, and may not have been copied into the log yet.
     *
     * @param fileName in {@code _delta_log/_staged_commits}
     */
    public record Staged(long version, String fileName, long size, long modifiedMillis) {}
}

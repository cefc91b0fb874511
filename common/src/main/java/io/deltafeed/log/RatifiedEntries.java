package io.deltafeed.log;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogFolder.Entry;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A catalog-managed table's log: its listing up to the catalog's latest version, with the catalog's commits in the
 * place of the listed ones. The folder of staged commits is never listed, since it also holds those that lost.
 */
final class RatifiedEntries implements Sequence<Entry> {
    private final Sequence<Entry> listing;
    private final NavigableMap<Long, StoredFile> staged = new TreeMap<>();
    private final long latestVersion;
    private long reachedVersion;
    private @Nullable Entry ahead;

    /** @param listing begun after the catalog answered, so that it has each commit that the catalog has let go of */
    RatifiedEntries(Location log, long firstVersion, RatifiedCommits ratified, Sequence<Entry> listing) {
        this.latestVersion = ratified.latestVersion();
        this.reachedVersion = firstVersion - 1;
        this.listing = listing.takeWhile(entry -> entry.version() <= latestVersion);
        for (RatifiedCommits.Staged commit : ratified.staged()) {
            if (commit.version() >= firstVersion && commit.version() <= latestVersion) {
                staged.put(commit.version(), CatalogManaged.fileOf(commit, log));
            }
        }
    }

    @Override
    public @Nullable Entry next() {
        Entry entry = merge(ahead != null ? ahead : listing.next());
        if (entry != null) {
            reachedVersion = entry.version();
        } else if (reachedVersion < latestVersion) {
            throw ErrorCode.COMMIT_MISSING.error("The catalog has ratified version " + latestVersion
                    + ", but its commit is missing from the log. Restore its file.");
        }
        return entry;
    }

    private @Nullable Entry merge(@Nullable Entry listed) {
        ahead = null;
        Map.Entry<Long, StoredFile> first = staged.firstEntry();
        if (first == null || (listed != null && listed.version() < first.getKey())) {
            return listed;
        }
        staged.pollFirstEntry();
        if (listed != null && listed.version() == first.getKey()) {
            return new Entry(listed.version(), first.getValue(), listed.checkpoints());
        }
        ahead = listed;
        return new Entry(first.getKey(), first.getValue(), List.of());
    }

    @Override
    public void close() {
        listing.close();
    }
}

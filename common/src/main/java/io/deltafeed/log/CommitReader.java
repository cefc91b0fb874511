package io.deltafeed.log;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.Protocol;
import io.deltafeed.core.Sequence;
import io.deltafeed.kernel.LogReader;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.runtime.Lane;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Reads one table's commit files, through the cache and ahead of their consumer. */
record CommitReader(TableFiles files, LogCache cache, ReadAhead readAhead, Lane lane, boolean isCatalogManaged) {
    /** A large commit is streamed, so reading it holds only a batch of its actions, or one large action. */
    private static final int LARGE_COMMIT_WEIGHT_BYTES = 2 * CommitSummary.SMALL_COMMIT_BYTES;

    <V> LogCache.Key<V> key(Class<V> kind, Object source) {
        return new LogCache.Key<>(kind, files.roots(), isCatalogManaged, source);
    }

    /** Each source with the summary of its commit. */
    <T, R> Sequence<R> summarize(
            Sequence<T> sources, Function<T, CommitFile> commitOf, BiFunction<T, CommitSummary, R> combine) {
        // Many downloads may be under way. If they were all parsed at once, they would starve the JIT compiler.
        Semaphore cores = new Semaphore(lane.cores());
        return readAhead.download(
                lane,
                sources,
                source -> bytesToRead(commitOf.apply(source).file()),
                source -> combine.apply(source, summary(commitOf.apply(source), cores)));
    }

    /** A commit's adds, removes and change files in log order, perhaps among other actions. */
    Sequence<Action> actions(CommitFile commit, CommitSummary summary) {
        return summary.fileActions() != null
                ? Sequence.of(summary.fileActions())
                : new LogReader(files).commit(commit.version(), () -> CatalogManaged.open(files, commit));
    }

    /** The protocol as the table's readers see it. */
    Protocol shown(Protocol logged) {
        return isCatalogManaged ? CatalogManaged.withoutFeature(logged) : logged;
    }

    void forget(StoredFile commit) {
        cache.remove(key(CommitSummary.class, commit));
    }

    private CommitSummary summary(CommitFile commit, Semaphore cores) {
        return cache.get(
                key(CommitSummary.class, commit.file()),
                () -> CommitSummary.read(commit, files, cores),
                CommitSummary::heapBytes);
    }

    private int bytesToRead(StoredFile file) {
        boolean cached = cache.find(key(CommitSummary.class, file)) != null;
        return cached ? 0 : (int) Math.min(file.size() + 1, LARGE_COMMIT_WEIGHT_BYTES);
    }
}

package io.deltafeed.rows.plan;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A commit's files as parts: removed files first, then the others, each in log order. Cursors rest on that order. */
final class CommitParts {
    private final Commit commit;
    private final Feed feed;
    private final Map<String, FileAction> addedAgain = new HashMap<>();
    private final Map<String, FileAction> removedFirst = new HashMap<>();
    private boolean hasCdcFiles;
    private long bytes;
    private final int[] addedHashes;
    private final int[] removedHashes;

    CommitParts(Commit commit, Feed feed) {
        this.commit = commit;
        this.feed = feed;
        IntStream.Builder added = IntStream.builder();
        IntStream.Builder removed = IntStream.builder();
        commit.files(feed).forEach(file -> {
            bytes += file.size();
            hasCdcFiles |= file instanceof CdcFile;
            (file instanceof RemoveFile ? removed : added).add(file.path().hashCode());
        });
        this.addedHashes = added.build().sorted().toArray();
        this.removedHashes = removed.build().sorted().toArray();
        if (removedHashes.length > 0) {
            commit.files(feed).forEach(this::keepIfOnBothSides);
        }
    }

    /** Otherwise no key can have both an old row and a new one. */
    boolean mayHaveBothSides() {
        return hasCdcFiles || (addedHashes.length > 0 && removedHashes.length > 0);
    }

    boolean hasCdcFiles() {
        return hasCdcFiles;
    }

    boolean addsFiles() {
        return addedHashes.length > 0;
    }

    /** How many files it adds whose rows are all among its events. */
    int wholeFilesAdded() {
        return addedHashes.length - addedAgain.size();
    }

    Sequence<FilePart> parts() {
        Sequence<FilePart> removed = removedHashes.length == 0
                ? Sequence.empty()
                : commit.files(feed)
                        .filter(RemoveFile.class::isInstance)
                        .map(file -> new FilePart(file, ChangeType.DELETE, addedAgain.get(file.path())));
        return removed.then(() -> commit.files(feed)
                .filter(file -> !(file instanceof RemoveFile))
                .map(file -> file instanceof AddFile
                        ? new FilePart(file, ChangeType.INSERT, removedFirst.get(file.path()))
                        : new FilePart(file, null, null)));
    }

    /** Hashes pick the candidates, so that an overwrite of a million files is not held in memory. */
    private void keepIfOnBothSides(FileAction file) {
        boolean isRemove = file instanceof RemoveFile;
        if (Arrays.binarySearch(
                        isRemove ? addedHashes : removedHashes, file.path().hashCode())
                >= 0) {
            (isRemove ? removedFirst : addedAgain).put(file.path(), file);
        }
    }
}

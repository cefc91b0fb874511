package io.deltafeed.rows.pairing;

import io.deltafeed.runtime.Reservation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An external merge sort that works in short steps, and can move all that it holds to disk between any two. */
final class Sorter implements AutoCloseable {
    /** Each file that is being merged holds buffers and a file descriptor. */
    private static final int MAX_FILES = 64;

    private static final int BLOCKS_PER_STEP = 32;

    /** A merge into a file, under way. */
    private record Rewrite<S extends Run>(List<S> sources, SpillFile target) {}

    private final Spill spill;
    private final Reservation readerMemory;
    private final List<SortedBlock> blocks = new ArrayList<>();
    private final List<SpillFile> files = new ArrayList<>();
    private @Nullable Rewrite<SortedBlock> spilling;
    private @Nullable Rewrite<SpillFile> compacting;
    private @Nullable Merge merge;
    private long blocksBytes;
    private boolean filesAreLoaded;
    private boolean keepsRead;

    /** The caller reserves {@link SpillFile#writerBytes}. */
    Sorter(Spill spill, Reservation readerMemory) {
        this.spill = spill;
        this.readerMemory = readerMemory;
    }

    static int blockBytes(Spill spill) {
        return (int) Math.max(256, Math.min(spill.memoryBytes() / 256, 64 << 10));
    }

    /** Keeps the images that are read from now on, until {@link #rewind}. */
    void keepRead() {
        keepsRead = true;
    }

    /** Goes back to the first image, for a last reading. */
    void rewind() {
        keepsRead = false;
        merge = null;
        unloadFiles();
        blocks.forEach(Run::rewind);
        files.forEach(Run::rewind);
    }

    /** Not while it is being read. */
    void add(SortedBlock block) {
        blocks.add(block);
        blocksBytes += block.heldBytes();
    }

    /** Whether {@link #makeRoom} must come before more is added or read. */
    boolean isCrowded(long maxBlocksBytes) {
        return merge == null
                && (spilling != null || compacting != null || hasTooManyFiles() || blocksBytes > maxBlocksBytes);
    }

    /** One step of moving blocks into a file, or of making fewer files. */
    void makeRoom() {
        if (blocks.isEmpty()) {
            compact();
        } else {
            spillBlocks();
        }
    }

    /** One step towards holding no memory. Returns whether that is reached. It reserves nothing. */
    boolean shed() {
        merge = null;
        unloadFiles();
        if (compacting != null) {
            compacting.target().flush();
        }
        discardReadBlocks();
        if (spilling != null || !blocks.isEmpty()) {
            spillBlocks();
        }
        return blocks.isEmpty();
    }

    /** No image that has been read may be in use any more, unless it is detached. */
    void discardReadBlocks() {
        if (!keepsRead && spilling == null) {
            discard(blocks.stream().filter(block -> block.head() == null).toList());
        }
    }

    boolean hasFiles() {
        return !files.isEmpty();
    }

    /** All that has not been read yet. It holds until the next {@link #shed}, and reserves only if there are files. */
    SortedImages sorted() {
        if (merge == null) {
            load(files);
            merge = new Merge(
                    Stream.<SortedImages>concat(blocks.stream(), files.stream()).toList());
        }
        return merge;
    }

    /** Drops everything. It can then be filled again. */
    @Override
    public void close() {
        Stream.of(spilling, compacting)
                .filter(Objects::nonNull)
                .forEach(rewrite -> rewrite.target().close());
        spilling = null;
        compacting = null;
        merge = null;
        blocks.forEach(SortedBlock::discard);
        blocks.clear();
        blocksBytes = 0;
        unloadFiles();
        files.forEach(SpillFile::close);
        files.clear();
    }

    private boolean hasTooManyFiles() {
        return files.size() >= MAX_FILES
                || (files.size() > 2
                        && files.stream().mapToLong(SpillFile::readerBytes).sum() > spill.memoryBytes());
    }

    private void spillBlocks() {
        if (spilling == null) {
            spilling = rewrite(blocks);
        }
        if (copySome(spilling)) {
            files.add(spilling.target());
            discard(spilling.sources());
            spilling = null;
        }
    }

    private void discard(List<SortedBlock> done) {
        blocks.removeAll(Set.copyOf(done));
        for (SortedBlock block : done) {
            blocksBytes -= block.heldBytes();
            block.discard();
        }
    }

    /** The images that have been read are the least, so they come first in the new file too, which goes on behind them. */
    private <S extends Run> Rewrite<S> rewrite(List<S> sources) {
        long readCount = 0;
        for (S source : sources) {
            readCount += keepsRead ? source.rewind() : 0;
        }
        return new Rewrite<>(List.copyOf(sources), new SpillFile(spill, blockBytes(spill), readCount));
    }

    /** Merging the smaller half keeps the number of times that an image is rewritten logarithmic. */
    private void compact() {
        if (compacting == null) {
            files.sort(Comparator.comparingLong(SpillFile::bytesLeft));
            compacting = rewrite(files.subList(0, Math.max(2, files.size() / 2)));
        }
        load(compacting.sources());
        if (copySome(compacting)) {
            unloadFiles();
            compacting.sources().forEach(SpillFile::close);
            files.removeAll(compacting.sources());
            files.add(compacting.target());
            compacting = null;
        }
    }

    /** Copies some images into the new file. Returns true once all are copied. */
    private boolean copySome(Rewrite<?> rewrite) {
        Merge sources = new Merge(rewrite.sources());
        long bytesLeft = (long) BLOCKS_PER_STEP * blockBytes(spill);
        for (Image image = sources.head(); image != null; image = sources.head()) {
            if (bytesLeft <= 0) {
                return false;
            }
            rewrite.target().append(image);
            bytesLeft -= image.length();
            sources.advance();
        }
        rewrite.target().flush();
        return true;
    }

    private void load(List<SpillFile> wanted) {
        if (!filesAreLoaded) {
            readerMemory.reserve(
                    wanted.stream().mapToLong(SpillFile::readerBytes).sum());
            wanted.forEach(SpillFile::load);
            filesAreLoaded = true;
        }
    }

    private void unloadFiles() {
        files.forEach(SpillFile::unload);
        readerMemory.close();
        filesAreLoaded = false;
    }
}

package io.deltafeed.rows.pairing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.rows.encode.Buffers;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.runtime.Memory;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the images of one version by key. Add them all, and then take the changes; whenever it {@link #isCrowded}, make
 * room first. Each call is short. One that meets a {@link Shortage} has changed nothing. One thread at a time.
 */
public final class Pairing implements AutoCloseable {

    /** A pass may give few changes or none, and each further step would wait for its turn while the sink runs dry. */
    private static final int MOVES_PER_CHANGE = 256;

    /**
     * One reading of the sorted images.
     *
     * @param gives which types of change come of it
     * @param skippedKeys how many keys it passes over
     * @param skippedChanges how many changes of the next key it passes over
     */
    public record Pass(Predicate<ChangeType> gives, long skippedKeys, long skippedChanges) {}

    private final boolean dropsCopies;
    private final Deque<Pass> passes;
    private final Runnable onDuplicate;
    private final Spill spill;
    private final MemoryBudget.Account account;
    private final Reservation writerMemory;
    private final Sorter images;
    private final Sorter deferred;
    private KeyMatcher matcher;
    private long addedBytes;
    private long addedImages;
    private int longestImageBytes;
    private @Nullable Image greatest;
    private boolean blocksOverlap;

    // The changes that have been met, whether or not their pass gives them.
    private long deletesMet;
    private long othersMet;

    /** The share of deletes among the changes, once a pass has met them all. */
    private @Nullable Double shareOfDeletes;

    /**
     * @param passes one or two
     * @param onDuplicate runs if the version leaves a key with two different rows
     */
    public Pairing(
            boolean dropsCopies, List<Pass> passes, Runnable onDuplicate, Spill spill, MemoryBudget.Account account) {
        this.dropsCopies = dropsCopies;
        this.passes = new ArrayDeque<>(passes);
        this.onDuplicate = onDuplicate;
        this.spill = spill;
        this.account = account;
        this.writerMemory = account.newReservation();
        this.matcher = new KeyMatcher(dropsCopies);
        this.images = new Sorter(spill, account.newReservation());
        this.deferred = new Sorter(spill, account.newReservation());
        if (passes.size() > 1) {
            images.keepRead();
        }
    }

    public void add(SortedBlock block) {
        reserveWriter();
        addedBytes += block.heldBytes();
        addedImages += block.size();
        longestImageBytes = Math.max(longestImageBytes, block.longestImageBytes());
        images.add(block);
        Image first = block.head();
        if (first != null && !blocksOverlap) {
            blocksOverlap = greatest != null && greatest.compareKeys(first) >= 0;
            greatest = requireNonNull(block.last()).detached();
        }
    }

    /** False while each block's keys are above those of the blocks before it, so that no key is in two blocks. */
    public boolean blocksOverlap() {
        return blocksOverlap;
    }

    /** Whether it holds more than that many bytes of images, or too many files. */
    public boolean isCrowded(long maxBytes) {
        return images.isCrowded(maxBytes) || deferred.isCrowded(maxBytes);
    }

    public void makeRoom(long maxBytes) {
        reserveWriter();
        (images.isCrowded(maxBytes) ? images : deferred).makeRoom();
    }

    /** One step towards holding no memory, without losing any work. Returns whether that is reached. */
    public boolean shed() {
        boolean isShed = images.shed() && deferred.shed();
        if (isShed) {
            writerMemory.close();
        }
        return isShed;
    }

    /** The next changes. There may be none although it is not finished. */
    public Changes next(int maxChanges, int maxBytes, Buffers buffers, Memory memory) {
        reserveWriter();
        // All is reserved first, since a move cannot be taken back.
        int bytes = (int) Math.min(maxBytes, addedBytes);
        int changes = (int) Math.min(maxChanges, 1 + addedBytes / Image.OVERHEAD_BYTES);
        int slack = Math.multiplyExact(KeyMatcher.MAX_IMAGES_PER_MOVE, longestImageBytes);
        Changes.Builder out = new Changes.Builder(
                changes + KeyMatcher.MAX_IMAGES_PER_MOVE, Math.addExact(bytes, slack), buffers, memory);
        try (Reservation forDeferred = account.newReservation()) {
            forDeferred.reserve(bytes + 3L * (longestImageBytes + Image.OVERHEAD_BYTES));
            Step step = new Step(out, forDeferred);
            int movesLeft = MOVES_PER_CHANGE * maxChanges;
            boolean goesOn = true;
            while (goesOn && movesLeft-- > 0) {
                goesOn = matcher.move(step)
                        && out.size() < changes
                        && out.out().size() < bytes
                        && step.deferredBytes < bytes;
            }
            step.flushDeferred();
        }
        matcher.detach();
        images.discardReadBlocks();
        deferred.discardReadBlocks();
        if (matcher.isFinished() && passes.size() > 1) {
            passes.remove();
            images.rewind();
            matcher = new KeyMatcher(dropsCopies);
            shareOfDeletes = shareOfDeletesMet();
        }
        return out.build();
    }

    /** The share of the images that have been read for the first time. */
    public double shareMerged() {
        return shareOfDeletes != null ? 1 : shareOfPass();
    }

    /** About which share of the version's changes comes before the next. It expects the keys ahead to be like those behind. */
    public double shareGiven() {
        double deletes = shareOfDeletes != null ? shareOfDeletes : shareOfDeletesMet();
        boolean givesDeletes = passes.element().gives().test(ChangeType.DELETE);
        boolean givesOthers = passes.element().gives().test(ChangeType.UPDATE);
        return (givesDeletes ? shareOfPass() : 1) * deletes + (givesOthers ? shareOfPass() : 0) * (1 - deletes);
    }

    private double shareOfDeletesMet() {
        return (double) deletesMet / Math.max(1, deletesMet + othersMet);
    }

    private double shareOfPass() {
        return (double) matcher.imagesTaken() / Math.max(1, addedImages);
    }

    public boolean isFinished() {
        return matcher.isFinished();
    }

    @Override
    public void close() {
        images.close();
        deferred.close();
        writerMemory.close();
    }

    /** It is held for as long as any image is, so that shedding cannot be refused. After it, {@link #add} cannot be either. */
    public void reserveWriter() {
        writerMemory.reserve(SpillFile.writerBytes(Sorter.blockBytes(spill)) - writerMemory.bytes());
    }

    private final class Step implements KeyMatcher.Step {
        private final Changes.Builder out;
        private final Reservation forDeferred;
        private final Pass pass = passes.element();
        private final SortedImages sorted = images.sorted();
        private final List<Image> newRows = new ArrayList<>();
        private @Nullable SortedImages sortedNewRows;
        private long deferredBytes;

        Step(Changes.Builder out, Reservation forDeferred) {
            this.out = out;
            this.forDeferred = forDeferred;
        }

        @Override
        public SortedImages images() {
            return sorted;
        }

        @Override
        public void defer(Image newRow) {
            newRows.add(newRow.detached());
            deferredBytes += newRow.length() + Image.OVERHEAD_BYTES;
        }

        /** Loading spill files reserves memory, so it must come before this step has written or kept anything. */
        @Override
        public @Nullable SortedImages deferred() {
            if (sortedNewRows == null) {
                flushDeferred();
                boolean isAtStart = out.size() == 0 && deferredBytes == 0;
                sortedNewRows = isAtStart || !deferred.hasFiles() ? deferred.sorted() : null;
            }
            return sortedNewRows;
        }

        @Override
        public void foundDuplicate() {
            onDuplicate.run();
        }

        @Override
        public void clearDeferred() {
            deferred.close();
            sortedNewRows = null;
        }

        @Override
        public void write(
                @Nullable Image before, @Nullable Image after, long keyIndex, long indexInKey, boolean isLastOfKey) {
            ChangeType type =
                    before == null ? ChangeType.INSERT : after == null ? ChangeType.DELETE : ChangeType.UPDATE;
            deletesMet += type == ChangeType.DELETE ? 1 : 0;
            othersMet += type == ChangeType.DELETE ? 0 : 1;
            if (!pass.gives().test(type)
                    || keyIndex < pass.skippedKeys()
                    || (keyIndex == pass.skippedKeys() && indexInKey < pass.skippedChanges())) {
                return;
            }
            Image either = requireNonNull(before != null ? before : after);
            out.out().raw(either.bytes(), either.start(), either.keyLength());
            out.endKey();
            writeRow(before, false);
            out.endBefore();
            writeRow(after, true);
            out.endChange(type, isLastOfKey ? keyIndex + 1 : keyIndex, isLastOfKey ? 0 : indexInKey + 1);
        }

        void flushDeferred() {
            if (!newRows.isEmpty()) {
                long bytes = newRows.stream()
                        .mapToLong(row -> row.length() + Image.OVERHEAD_BYTES)
                        .sum();
                deferred.add(new SortedBlock(List.copyOf(newRows), Changes.NONE, forDeferred.carve(bytes)));
                newRows.clear();
            }
        }

        private void writeRow(@Nullable Image image, boolean isAfter) {
            if (image != null) {
                out.point(isAfter, image.pointer());
                out.out().raw(image.bytes(), image.rowStart(), image.end() - image.rowStart());
            }
        }
    }
}

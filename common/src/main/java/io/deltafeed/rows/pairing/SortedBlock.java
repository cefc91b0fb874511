package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.Reservation;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One batch of images, sorted in memory. */
public final class SortedBlock implements Run {
    private final Reservation memory;
    private final int longestImageBytes;
    private Changes changes;
    private List<Image> images;
    private int next;
    private @Nullable Image head;

    /** The images are slices of the changes, or have arrays of their own. */
    SortedBlock(List<Image> sorted, Changes changes, Reservation memory) {
        this(sorted, sorted.stream().mapToInt(Image::length).max().orElse(0), changes, memory);
    }

    private SortedBlock(List<Image> sorted, int longestImageBytes, Changes changes, Reservation memory) {
        this.changes = changes;
        this.images = sorted;
        this.memory = memory;
        this.longestImageBytes = longestImageBytes;
        moveTo(0);
    }

    /** Sorts changes that have one row each, and takes over the reservation that holds them. */
    public static SortedBlock of(Changes changes, Reservation memory) {
        memory.reserve((long) Image.OVERHEAD_BYTES * changes.size());
        Image[] images = new Image[changes.size()];
        Arrays.setAll(
                images,
                i -> new Image(
                        changes.bytes(),
                        changes.keyStart(i),
                        changes.beforeStart(i),
                        changes.end(i),
                        changes.type(i).hasAfter(),
                        changes.pointer(i, changes.type(i).hasAfter())));
        Arrays.sort(images);
        return new SortedBlock(Arrays.asList(images), changes, memory);
    }

    /**
     * Sorts the keys of new rows, each with a checksum in the place of its row. It takes over what it reserves, and
     * the changes stay the caller's.
     *
     * @param onDuplicate runs if two of these rows differ and have one key
     */
    public static SortedBlock ofKeys(Changes changes, Reservation memory, Runnable onDuplicate) {
        PackedKeys keys = PackedKeys.of(changes, memory, onDuplicate);
        return new SortedBlock(keys, keys.longestImageBytes(), Changes.NONE, memory.carve(memory.bytes()));
    }

    @Override
    public @Nullable Image head() {
        return head;
    }

    @Override
    public void advance() {
        moveTo(next + 1);
    }

    @Override
    public long rewind() {
        int read = next;
        moveTo(0);
        return read;
    }

    /** Null if it is empty. */
    @Nullable
    Image last() {
        return images.isEmpty() ? null : images.get(images.size() - 1);
    }

    int size() {
        return images.size();
    }

    int longestImageBytes() {
        return longestImageBytes;
    }

    long heldBytes() {
        return memory.bytes();
    }

    /** No image of it may be in use any more. */
    public void discard() {
        images = List.of();
        head = null;
        memory.close();
        changes.recycle();
        changes = Changes.NONE;
    }

    private void moveTo(int index) {
        next = index;
        head = index < images.size() ? images.get(index) : null;
    }
}

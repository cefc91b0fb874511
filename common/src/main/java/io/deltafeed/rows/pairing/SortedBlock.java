package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.Reservation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One batch of images, sorted in memory. */
public final class SortedBlock implements SortedImages {
    private static final Image[] NONE = {};

    private final Reservation memory;
    private final int longestImageBytes;
    private Changes changes;
    private Image[] images;
    private int next;

    /** The images are slices of the changes, or have arrays of their own. */
    SortedBlock(Image[] sorted, Changes changes, Reservation memory) {
        this.changes = changes;
        this.images = sorted;
        this.memory = memory;
        this.longestImageBytes =
                Arrays.stream(sorted).mapToInt(Image::length).max().orElse(0);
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
                        changes.type(i).hasAfter()));
        Arrays.sort(images);
        return new SortedBlock(images, changes, memory);
    }

    @Override
    public @Nullable Image head() {
        return next < images.length ? images[next] : null;
    }

    @Override
    public void advance() {
        next++;
    }

    int longestImageBytes() {
        return longestImageBytes;
    }

    long heldBytes() {
        return memory.bytes();
    }

    /** No image of it may be in use any more. */
    void discard() {
        images = NONE;
        memory.close();
        changes.recycle();
        changes = Changes.NONE;
    }
}

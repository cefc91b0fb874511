package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.Reservation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One batch of images, sorted in memory. It releases its reservation when it has been read. */
public final class SortedBlock implements SortedImages {
    private static final Image[] NONE = {};

    private final Reservation memory;
    private final int longestImageBytes;
    private Image[] images;
    private int next;

    SortedBlock(Image[] sorted, Reservation memory) {
        this.images = sorted;
        this.memory = memory;
        this.longestImageBytes =
                Arrays.stream(sorted).mapToInt(Image::length).max().orElse(0);
    }

    /** @param memory holds the changes, of which each has one row */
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
        return new SortedBlock(images, memory);
    }

    @Override
    public @Nullable Image head() {
        return next < images.length ? images[next] : null;
    }

    @Override
    public void advance() {
        if (++next == images.length) {
            discard();
        }
    }

    int longestImageBytes() {
        return longestImageBytes;
    }

    long heldBytes() {
        return memory.bytes();
    }

    void discard() {
        images = NONE;
        memory.close();
    }
}

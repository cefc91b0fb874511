package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.Reservation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One batch of images, sorted in memory. */
public final class SortedBlock implements Run {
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

    /** Sorts the keys of new rows, each with a checksum in the place of its row. The changes stay the caller's. */
    public static SortedBlock ofKeys(Changes changes, Reservation memory) {
        int length = 0;
        for (int i = 0; i < changes.size(); i++) {
            length += changes.type(i).hasAfter() ? changes.beforeStart(i) - changes.keyStart(i) + Integer.BYTES : 0;
        }
        memory.reserve(length + (long) Image.OVERHEAD_BYTES * changes.size());
        ByteBuffer packed = ByteBuffer.allocate(length);
        List<Image> images = new ArrayList<>(changes.size());
        CRC32C checksum = new CRC32C();
        for (int i = 0; i < changes.size(); i++) {
            if (changes.type(i).hasAfter()) {
                int start = packed.position();
                checksum.reset();
                checksum.update(changes.bytes(), changes.afterStart(i), changes.end(i) - changes.afterStart(i));
                packed.put(changes.bytes(), changes.keyStart(i), changes.beforeStart(i) - changes.keyStart(i))
                        .putInt((int) checksum.getValue());
                images.add(
                        new Image(packed.array(), start, packed.position() - Integer.BYTES, packed.position(), true));
            }
        }
        images.sort(null);
        return new SortedBlock(images.toArray(NONE), Changes.NONE, memory);
    }

    @Override
    public @Nullable Image head() {
        return next < images.length ? images[next] : null;
    }

    @Override
    public void advance() {
        next++;
    }

    @Override
    public long rewind() {
        int read = next;
        next = 0;
        return read;
    }

    int longestImageBytes() {
        return longestImageBytes;
    }

    long heldBytes() {
        return memory.bytes();
    }

    /** No image of it may be in use any more. */
    public void discard() {
        images = NONE;
        memory.close();
        changes.recycle();
        changes = Changes.NONE;
    }
}

package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.Memory;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import java.util.zip.CRC32C;

/**
 * The keys of a batch's new rows in their order, each with a checksum as its row. They are kept until their version
 * ends, so they are two arrays: an object for each would make every garbage collection longer.
 */
final class PackedKeys extends AbstractList<Image> implements RandomAccess {
    private final ByteBuffer bytes;
    private final int[] bounds;
    private int size;

    private PackedKeys(int totalBytes, int maxSize) {
        this.bytes = ByteBuffer.allocate(totalBytes);
        this.bounds = new int[maxSize + 1];
    }

    static PackedKeys of(Changes changes, Memory memory, Runnable onDuplicate) {
        int totalBytes = 0;
        for (int i = 0; i < changes.size(); i++) {
            totalBytes += changes.beforeStart(i) - changes.keyStart(i) + Integer.BYTES;
        }
        memory.reserve(totalBytes + (long) Integer.BYTES * changes.size());
        PackedKeys keys = new PackedKeys(totalBytes, changes.size());
        CRC32C checksum = new CRC32C();
        for (int i = 0; i < changes.size(); i++) {
            if (changes.type(i).hasAfter()) {
                checksum.reset();
                checksum.update(changes.bytes(), changes.afterStart(i), changes.end(i) - changes.afterStart(i));
                keys.bytes
                        .put(changes.bytes(), changes.keyStart(i), changes.beforeStart(i) - changes.keyStart(i))
                        .putInt((int) checksum.getValue());
                keys.endImage();
            }
        }
        return keys.ascends() ? keys : keys.sorted(onDuplicate);
    }

    @Override
    public Image get(int index) {
        return new Image(bytes.array(), bounds[index], keyEnd(index), bounds[index + 1], true);
    }

    @Override
    public int size() {
        return size;
    }

    /** Shorter keys come first. */
    int longestImageBytes() {
        return size == 0 ? 0 : get(size - 1).length();
    }

    private void endImage() {
        bounds[++size] = bytes.position();
    }

    /** Whether each key is greater than the one before, as counted ids are. */
    private boolean ascends() {
        for (int i = 1; i < size; i++) {
            if (Image.compareKeys(bytes.array(), bounds[i - 1], keyEnd(i - 1), bytes.array(), bounds[i], keyEnd(i))
                    >= 0) {
                return false;
            }
        }
        return true;
    }

    private int keyEnd(int index) {
        return bounds[index + 1] - Integer.BYTES;
    }

    private PackedKeys sorted(Runnable onDuplicate) {
        Image[] images = toArray(new Image[0]);
        Arrays.sort(images);
        PackedKeys sorted = new PackedKeys(bytes.capacity(), size);
        for (int i = 0; i < images.length; i++) {
            if (i > 0 && images[i].hasKeyOf(images[i - 1]) && !images[i].hasRowOf(images[i - 1])) {
                onDuplicate.run();
            }
            sorted.bytes.put(images[i].bytes(), images[i].start(), images[i].length());
            sorted.endImage();
        }
        return sorted;
    }
}

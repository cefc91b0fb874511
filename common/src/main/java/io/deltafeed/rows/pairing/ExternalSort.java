package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Sorts any number of pairs of a key and a value, in the memory that a {@link Spill} allows. One thread at a time. */
public final class ExternalSort implements AutoCloseable {
    private static final int ARRAY_OVERHEAD_BYTES = 24;

    /** Takes the pairs of one key after another. Shorter keys come first, and otherwise bytes count as unsigned. */
    @FunctionalInterface
    public interface Reader {
        void read(ByteBuffer key, ByteBuffer value, boolean isLastOfKey);
    }

    private final long memoryBytes;

    /** The sort limits itself, and never has to give way. */
    private final MemoryBudget.Account account = new MemoryBudget(Long.MAX_VALUE).newAccount();

    private final Sorter sorter;
    private final List<Image> unsorted = new ArrayList<>();
    private long unsortedBytes;
    private long size;

    public ExternalSort(Spill spill) {
        this.memoryBytes = spill.memoryBytes();
        this.sorter = new Sorter(spill, account.newReservation());
    }

    /** Takes over an array that holds a key and then its value. */
    public void add(byte[] pair, int keyLength) {
        unsorted.add(new Image(pair, 0, keyLength, pair.length, false));
        unsortedBytes += pair.length + ARRAY_OVERHEAD_BYTES + Image.OVERHEAD_BYTES;
        size++;
        if (unsortedBytes >= memoryBytes) {
            sortInMemory();
            while (sorter.isCrowded(0)) {
                sorter.makeRoom();
            }
        }
    }

    public long size() {
        return size;
    }

    /** Gives every pair in order. Nothing can be added or read afterwards. */
    public void readAll(Reader reader) {
        sortInMemory();
        SortedImages sorted = sorter.sorted();
        for (Image pair = sorted.head(); pair != null; pair = sorted.head()) {
            sorted.advance();
            Image next = sorted.head();
            reader.read(
                    ByteBuffer.wrap(pair.bytes(), pair.start(), pair.keyLength()),
                    ByteBuffer.wrap(pair.bytes(), pair.rowStart(), pair.end() - pair.rowStart()),
                    next == null || !next.hasKeyOf(pair));
        }
    }

    @Override
    public void close() {
        unsorted.clear();
        sorter.close();
    }

    private void sortInMemory() {
        Reservation memory = account.newReservation();
        memory.reserve(unsortedBytes);
        unsorted.sort(null);
        sorter.add(new SortedBlock(List.copyOf(unsorted), Changes.NONE, memory));
        unsorted.clear();
        unsortedBytes = 0;
    }
}

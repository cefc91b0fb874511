package io.deltafeed.rows.pairing;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of a topic whose last record is marked, in bounded memory. Add the records in any order, and then take
 * the keys. Between two calls it can {@link #rest}, and then holds no memory. One thread at a time.
 */
public final class LastRecords implements AutoCloseable {
    private static final int ROW_BYTES = Long.BYTES;
    private static final int ARRAY_OVERHEAD_BYTES = 24;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Key(int partition, byte[] bytes) {}

    private final Spill spill;
    private final MemoryBudget.Account account;
    private final Sorter sorter;
    private final List<Image> added = new ArrayList<>();
    private long addedBytes;
    private @Nullable Image latest;
    private boolean isFinished;

    public LastRecords(Spill spill, MemoryBudget.Account account) {
        this.spill = spill;
        this.account = account;
        this.sorter = new Sorter(spill, account.newReservation());
    }

    /** The records of one key sort by their offsets. */
    public void add(Key key, long offset, boolean isMarked) {
        int keyBytes = Integer.BYTES + key.bytes().length;
        byte[] bytes = ByteBuffer.allocate(keyBytes + ROW_BYTES)
                .putInt(key.partition())
                .put(key.bytes())
                .putLong(offset)
                .array();
        added.add(new Image(bytes, 0, keyBytes, bytes.length, isMarked));
        addedBytes += bytes.length + ARRAY_OVERHEAD_BYTES + Image.OVERHEAD_BYTES;
    }

    /** Whether it must {@link #rest} before more is added. */
    public boolean isFull() {
        return addedBytes >= spill.memoryBytes();
    }

    /** Moves all that it holds to disk. */
    public void rest() {
        sortAdded();
        boolean isShed = false;
        while (!isShed) {
            if (sorter.isCrowded(0)) {
                sorter.makeRoom();
            } else {
                isShed = sorter.shed();
            }
        }
    }

    /** The next keys, from at most that many records. There may be none although it is not finished. */
    public List<Key> next(int maxRecords, int maxKeyBytes) {
        sortAdded();
        SortedImages records = sorter.sorted();
        List<Key> keys = new ArrayList<>();
        for (int read = 0, bytes = 0; read < maxRecords && bytes < maxKeyBytes && !isFinished; read++) {
            Image next = records.head();
            if (latest != null && latest.isAfter() && (next == null || !next.hasKeyOf(latest))) {
                int partition = ByteBuffer.wrap(latest.bytes()).getInt(latest.start());
                keys.add(new Key(
                        partition,
                        Arrays.copyOfRange(latest.bytes(), latest.start() + Integer.BYTES, latest.rowStart())));
                bytes += latest.length() + Image.OVERHEAD_BYTES;
            }
            latest = next;
            isFinished = next == null;
            if (next != null) {
                records.advance();
            }
        }
        latest = latest == null ? null : latest.detached();
        return keys;
    }

    public boolean isFinished() {
        return isFinished;
    }

    @Override
    public void close() {
        added.clear();
        sorter.close();
    }

    private void sortAdded() {
        if (!added.isEmpty()) {
            Reservation memory = account.newReservation();
            memory.reserve(addedBytes);
            Image[] sorted = added.toArray(Image[]::new);
            Arrays.sort(sorted);
            sorter.add(new SortedBlock(Arrays.asList(sorted), Changes.NONE, memory));
            added.clear();
            addedBytes = 0;
        }
    }
}

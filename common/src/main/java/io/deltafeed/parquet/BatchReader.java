package io.deltafeed.parquet;

import static java.util.Objects.requireNonNull;

import io.deltafeed.runtime.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads the wanted rows of a file forwards, a batch at a time. It never waits for storage: it says what it lacks, and
 * goes on once that is supplied. One thread at a time.
 */
public final class BatchReader {
    /** Bounds the time that one call spends in looking for a wanted row. */
    private static final int MAX_ROWS_PASSED = 1 << 20;

    /** Enough for an ordinary page header. */
    private static final int MIN_READ_AHEAD_BYTES = 64;

    private final ParquetFile file;
    private final List<Node> leaves;
    private final int readAheadBytesPerLeaf;
    private final Memory memory;
    private final Iterator<BlockMetaData> rowGroups;
    private final long rowCount;
    private final Map<LeafReader, ByteRange> missing = new LinkedHashMap<>();
    private List<LeafReader> readers = List.of();
    private long groupStart;
    private long groupEnd;
    private long storedBytesPerRow;
    private long nextRow;

    /** @param readAheadBytes for all leaves together */
    public BatchReader(ParquetFile file, Projection projection, int readAheadBytes, Memory memory) {
        this.file = file;
        this.leaves = List.copyOf(projection.leaves());
        this.readAheadBytesPerLeaf = Math.max(MIN_READ_AHEAD_BYTES, readAheadBytes / Math.max(1, leaves.size()));
        this.memory = memory;
        this.rowGroups = file.rowGroups().iterator();
        this.rowCount = file.rowCount();
    }

    public boolean isFinished() {
        return nextRow >= rowCount;
    }

    /** Earlier rows are then not read. */
    public void skipTo(long row) {
        nextRow = Math.max(nextRow, row);
    }

    /**
     * The next wanted rows, as far as every leaf's page reaches. Null if it has found none yet, or lacks
     * {@link #downloads}.
     *
     * @param maxBytes roughly, by the row group's average
     */
    public @Nullable LeafBatch read(LongPredicate wanted, int maxRows, int maxBytes, Memory batchMemory)
            throws IOException {
        for (int passed = 0; !isFinished() && !wanted.test(nextRow); nextRow++) {
            if (passed++ == MAX_ROWS_PASSED) {
                return null;
            }
        }
        try {
            return isFinished() ? null : decode(wanted, maxRows, maxBytes, batchMemory);
        } catch (RuntimeException e) {
            throw MalformedFileException.ofDecoder(e);
        }
    }

    private @Nullable LeafBatch decode(LongPredicate wanted, int maxRows, int maxBytes, Memory batchMemory)
            throws IOException {
        if (nextRow >= groupEnd) {
            openRowGroup();
        }
        int rows = prepare((int) Math.min(groupEnd - nextRow, Math.min(maxRows, 1 + maxBytes / storedBytesPerRow)));
        if (!missing.isEmpty()) {
            return null;
        }
        batchMemory.reserve((long) Long.BYTES * rows);
        List<Entries> entries = new ArrayList<>(readers.size());
        for (LeafReader reader : readers) {
            entries.add(reader.read(rows, batchMemory));
        }
        LeafBatch batch = new LeafBatch(entries, keepWanted(entries, wanted, rows));
        nextRow += rows;
        if (nextRow == groupEnd) {
            batchMemory.reserve(closeRowGroup());
        }
        return batch;
    }

    /** What must be supplied before reading can go on. */
    public List<Download> downloads() {
        return missing.isEmpty() ? List.of() : Download.of(List.copyOf(missing.values()));
    }

    /** Takes what {@link #downloads} have fetched. Those bytes must be reserved in this reader's memory already. */
    public void supply(Map<ByteRange, byte[]> fetched) {
        Set<ByteRange> supplied = new HashSet<>();
        missing.forEach((reader, range) -> {
            if (!supplied.add(range)) {
                // A leaf that is read twice has two windows, and each releases the bytes.
                memory.reserve(range.length());
            }
            reader.window().supply(range, requireNonNull(fetched.get(range)));
        });
        missing.clear();
    }

    private int prepare(int maxRows) throws IOException {
        int rows = maxRows;
        for (LeafReader reader : readers) {
            try {
                rows = Math.min(rows, reader.prepare(nextRow - groupStart));
            } catch (MissingBytes lacking) {
                missing.put(reader, lacking.range());
            }
        }
        return rows;
    }

    private long[] keepWanted(List<Entries> entries, LongPredicate wanted, int rows) {
        boolean[] isWanted = new boolean[rows];
        long[] rowIndexes = new long[rows];
        int kept = 0;
        for (int i = 0; i < rows; i++) {
            isWanted[i] = wanted.test(nextRow + i);
            rowIndexes[kept] = nextRow + i;
            kept += isWanted[i] ? 1 : 0;
        }
        if (kept == rows) {
            return rowIndexes;
        }
        entries.forEach(leaf -> leaf.keepRows(isWanted));
        return Arrays.copyOf(rowIndexes, kept);
    }

    private void openRowGroup() throws IOException {
        closeRowGroup();
        BlockMetaData group;
        do {
            group = rowGroups.next();
            groupStart = groupEnd;
            groupEnd += group.getRowCount();
        } while (nextRow >= groupEnd);
        Map<List<String>, ColumnChunkMetaData> chunks = new HashMap<>();
        group.getColumns().forEach(chunk -> chunks.put(chunk.getPath().toList(), chunk));
        readers = new ArrayList<>();
        long storedBytes = 0;
        for (Node leaf : leaves) {
            ColumnChunkMetaData chunk = chunks.get(leaf.path());
            if (chunk == null) {
                throw new IOException("a row group lacks the column " + leaf.name());
            } else if (leaf.repetition() == 0 && chunk.getValueCount() != group.getRowCount()) {
                throw new IOException("a row group's number of rows is not that of the column " + leaf.name());
            }
            readers.add(new LeafReader(file, leaf, chunk, readAheadBytesPerLeaf, memory));
            storedBytes += chunk.getTotalUncompressedSize();
        }
        storedBytesPerRow = Math.max(1, storedBytes / group.getRowCount() + (long) Long.BYTES * leaves.size());
    }

    private long closeRowGroup() {
        long bytes = readers.stream().mapToLong(LeafReader::release).sum();
        readers = List.of();
        return bytes;
    }
}

package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** One leaf column of one row group, as batches of whole rows. It holds one page, or those that one row spans. */
final class LeafReader {
    /** Bounds a batch of values that are longer than what the page stores of them. */
    private static final int MAX_COPIED_BYTES = 1 << 20;

    private static final int ROWS_PER_SKIP = 1024;

    private final Node leaf;
    private final Memory memory;
    private final Window window;
    private final ChunkPages chunk;
    private final Deque<DataPage> pages = new ArrayDeque<>();
    private boolean hasLastPage;
    private long nextRow;

    LeafReader(ParquetFile file, Node leaf, ColumnChunkMetaData stored, int readAheadBytes, Memory memory) {
        this.leaf = leaf;
        this.memory = memory;
        this.window = new Window(file, readAheadBytes, memory);
        this.chunk = new ChunkPages(leaf, stored, window, memory);
    }

    Window window() {
        return window;
    }

    /**
     * Moves forward to a row, and tells how many rows can be read from there: at least one.
     *
     * @throws MissingBytes until those bytes are supplied
     */
    int prepare(long row) throws IOException {
        if (row > nextRow && chunk.upcomingRow() != ChunkPages.UNKNOWN && chunk.upcomingRow() <= row) {
            releasePages();
            chunk.skipTowards(row);
            nextRow = chunk.upcomingRow();
        }
        while (nextRow < row) {
            Tally skipped = new Tally(memory);
            read((int) Math.min(Math.min(openPages(), row - nextRow), ROWS_PER_SKIP), skipped);
            skipped.releaseAll();
        }
        return openPages();
    }

    /** The batch refers to the pages, so its memory takes over those that it finishes. */
    Entries read(int rows, Memory batchMemory) throws IOException {
        int[] counts = new int[pages.size()];
        int size = 0;
        int index = 0;
        int rowStartsLeft = rows;
        for (DataPage page : pages) {
            // Below zero, a row that is not wanted has begun in an earlier page.
            counts[index] = rowStartsLeft < 0 ? 0 : page.entriesOf(rowStartsLeft);
            size = Math.addExact(size, counts[index++]);
            rowStartsLeft -= page.rowStartsLeft();
        }
        batchMemory.reserve(Values.bytes(leaf.physical(), size) + 2L * Integer.BYTES * size);
        Entries entries = decode(counts, size, batchMemory);
        while (!pages.isEmpty() && pages.element().entriesLeft() == 0) {
            batchMemory.reserve(pages.remove().release());
        }
        nextRow += rows;
        return entries;
    }

    /** Returns the bytes that batches may still refer to. */
    long release() {
        window.keepFrom(Long.MAX_VALUE);
        memory.release(chunk.dictionaryBytes());
        return releasePages() + chunk.dictionaryBytes();
    }

    private Entries decode(int[] counts, int size, Memory batchMemory) throws IOException {
        Values values = new Values(leaf.physical(), size);
        if (leaf.repetition() == 0 && pages.element().readIfAllDefined(size, values, batchMemory)) {
            return new Entries(size, values, leaf.definition(), null, null);
        }
        int[] definitions = new int[size];
        int[] repetitions = leaf.repetition() == 0 ? null : new int[size];
        int at = 0;
        int index = 0;
        for (DataPage page : pages) {
            page.read(counts[index], at, values, definitions, repetitions, batchMemory);
            at += counts[index++];
        }
        if (repetitions != null && repetitions[0] != 0) {
            throw new IOException("the column " + leaf.name() + " begins in the middle of a row");
        }
        return new Entries(size, values, leaf.definition(), definitions, repetitions);
    }

    /** Opens pages until they hold a whole row, and tells how many rows a batch may have. */
    private int openPages() throws IOException {
        int longestCopy = 1;
        long rowStarts = 0;
        for (DataPage page : pages) {
            rowStarts += page.rowStartsLeft();
        }
        while (wholeRows(rowStarts) <= 0) {
            if (hasLastPage) {
                throw new EOFException("the column " + leaf.name() + " has fewer rows than its row group");
            }
            DataPage page = chunk.next();
            if (page == null) {
                hasLastPage = true;
            } else if (page.entriesLeft() == 0) {
                page.release();
            } else {
                pages.add(page);
                rowStarts += page.rowStartsLeft();
            }
        }
        for (DataPage page : pages) {
            longestCopy = Math.max(longestCopy, page.longestCopyBytes());
        }
        return (int) Math.min(wholeRows(rowStarts), Math.max(1, MAX_COPIED_BYTES / longestCopy));
    }

    /** The last row of a repeated column may go on in the next page. */
    private long wholeRows(long rowStarts) {
        return rowStarts - (leaf.repetition() == 0 || hasLastPage ? 0 : 1);
    }

    private long releasePages() {
        long bytes = pages.stream().mapToLong(DataPage::release).sum();
        pages.clear();
        return bytes;
    }
}

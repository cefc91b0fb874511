package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.schema.MessageType;

/** A file's records for a converter, one at a time. Unlike {@link BatchReader} it waits for storage itself. */
public final class RecordReader {
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int READ_AHEAD_BYTES = 8 << 20;

    private final ParquetFile file;
    private final Memory memory;
    private final Tally batchMemory;
    private final RecordFeed feed;
    private final BatchReader batches;
    private long nextRow;
    private long batchEnd;

    /** @param wanted a part of the file's schema */
    public RecordReader(ParquetFile file, MessageType wanted, GroupConverter converter, Memory memory) {
        Projection projection = new Projection();
        this.file = file;
        this.memory = memory;
        this.batchMemory = new Tally(memory);
        this.feed = new RecordFeed(Node.root(wanted), converter, projection);
        this.batches = new BatchReader(file, projection, READ_AHEAD_BYTES, memory);
    }

    /** Feeds that row last, and perhaps some before it. Rows must increase from call to call. */
    public void read(long row) throws IOException {
        if (row >= batchEnd) {
            batches.skipTo(row);
            LeafBatch batch = nextBatch();
            feed.begin(batch);
            nextRow = row;
            batchEnd = row + batch.rowCount();
        }
        for (; nextRow <= row; nextRow++) {
            feed.next();
        }
    }

    private LeafBatch nextBatch() throws IOException {
        batchMemory.releaseAll();
        while (!batches.isFinished()) {
            LeafBatch batch = batches.read(row -> true, BATCH_ROWS, BATCH_BYTES, batchMemory);
            if (batch != null) {
                return batch;
            }
            Map<ByteRange, byte[]> fetched = new HashMap<>();
            for (Download download : batches.downloads()) {
                fetched.putAll(download.fetch(file.files(), file.location(), memory));
            }
            batches.supply(fetched);
        }
        throw new EOFException("it has no such row");
    }
}

package io.deltafeed.kernel;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.defaults.internal.parquet.ParquetFileReader.BatchReadSupport;
import io.delta.kernel.defaults.internal.parquet.ParquetFileReader.RowRecordCollector;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.deltafeed.parquet.ParquetFile;
import io.deltafeed.parquet.RecordReader;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint file's rows, assembled by Kernel from pages that are fetched as they are reached. Kernel's own reader
 * holds a whole row group, often 128 MB, for each snapshot under way.
 */
final class ParquetBatches implements CloseableIterator<ColumnarBatch> {
    private static final int BATCH_ROWS = 1024;

    private final RowRecordCollector collector;
    private final RecordReader rows;
    private final @Nullable ParsedStats parsedStats;
    private final long rowCount;
    private long nextRow;

    ParquetBatches(DataFiles files, Location location, long size, StructType schema) {
        ParquetFile file;
        try {
            file = ParquetFile.open(files, location, size, LogLimits.PAGES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        MessageType wanted = new BatchReadSupport(BATCH_ROWS, schema)
                .init(new InitContext(new PlainParquetConfiguration(), Map.of(), file.schema()))
                .getRequestedSchema();
        this.collector = new RowRecordCollector(BATCH_ROWS, schema, wanted);
        this.rows = new RecordReader(file, wanted, collector.getRootConverter(), LogLimits.PAGES);
        this.parsedStats = ParsedStats.isIn(file.schema()) ? new ParsedStats(file) : null;
        this.rowCount = file.rowCount();
    }

    @Override
    public boolean hasNext() {
        return nextRow < rowCount;
    }

    @Override
    public ColumnarBatch next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        long firstRow = nextRow;
        int count = (int) Math.min(rowCount - firstRow, BATCH_ROWS);
        try {
            for (; nextRow < firstRow + count; nextRow++) {
                rows.read(nextRow);
                collector.finalizeCurrentRow(nextRow);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return withParsedStats(collector.getDataAsColumnarBatch(count), firstRow);
    }

    private ColumnarBatch withParsedStats(ColumnarBatch batch, long firstRow) {
        int column = batch.getSchema().indexOf(LogSchema.PARSED_STATS);
        ParsedStats stats = parsedStats;
        if (column < 0 || stats == null) {
            return batch;
        }
        ColumnVector json = new ParsedVector(StringType.STRING, batch.getSize(), row -> stats.json(firstRow + row));
        return batch.withDeletedColumnAt(column)
                .withNewColumn(column, batch.getSchema().at(column), json);
    }

    /** The file holds only memory. */
    @Override
    public void close() {}
}

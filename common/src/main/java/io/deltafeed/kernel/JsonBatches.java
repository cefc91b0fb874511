package io.deltafeed.kernel;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A JSON log checkpoint as the batches that Kernel takes. */
final class JsonBatches implements CloseableIterator<ColumnarBatch> {
    private static final int BATCH_ROWS = 512;
    private static final int BATCH_CHARS = 1 << 20;

    private final JsonLines lines;
    private final StructType schema;
    private @Nullable Object ahead;

    JsonBatches(InputStream bytes, StructType schema) {
        this.lines = new JsonLines(bytes, schema);
        this.schema = schema;
    }

    @Override
    public boolean hasNext() {
        if (ahead == null) {
            ahead = lines.next();
        }
        return ahead != null;
    }

    @Override
    public ColumnarBatch next() {
        List<@Nullable Object> batch = new ArrayList<>();
        for (long chars = 0;
                batch.size() < BATCH_ROWS && chars < BATCH_CHARS && hasNext();
                chars += lines.charsInLine()) {
            batch.add(ahead);
            ahead = null;
        }
        ParsedVector rows = new ParsedVector(schema, batch.size(), batch::get);
        ColumnVector[] columns =
                IntStream.range(0, schema.length()).mapToObj(rows::getChild).toArray(ColumnVector[]::new);
        return new DefaultColumnarBatch(batch.size(), schema, columns);
    }

    @Override
    public void close() {
        lines.close();
    }
}

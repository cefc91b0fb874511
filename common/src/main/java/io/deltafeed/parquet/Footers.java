package io.deltafeed.parquet;

import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Reads a Parquet footer, also one from a writer that is newer than parquet-java. Thrift gives null for a constant that
 * it does not know, and parquet-java fails on that null even in a column that nobody reads.
 */
final class Footers {
    /** parquet-java builds the schema by recursion. */
    private static final int MAX_SCHEMA_DEPTH = 1000;

    private Footers() {}

    static ParquetMetadata read(ByteBuffer bytes) throws IOException {
        FileMetaData footer = Thrift.read(new FileMetaData(), bytes, bytes.remaining());
        requireShallow(footer.getSchema());
        for (SchemaElement element : footer.getSchema()) {
            LogicalType meaning = element.getLogicalType();
            // Parquet's rule for a logical type that a reader does not know is to use the physical one.
            if (meaning != null && !meaning.isSet()) {
                element.unsetLogicalType();
            }
        }
        // Orders matter only to statistics, and no page is skipped by those.
        footer.unsetColumn_orders();
        for (RowGroup group : footer.getRow_groups()) {
            requirePossibleRowCount(group);
            group.getColumns().stream()
                    .map(ColumnChunk::getMeta_data)
                    .filter(Objects::nonNull)
                    .forEach(Footers::keepWhatReadingNeeds);
        }
        return new ParquetMetadataConverter().fromParquetMetadata(footer);
    }

    /** Where no stored column is read, nothing else would end a row group that claims endless rows. */
    private static void requirePossibleRowCount(RowGroup group) throws IOException {
        boolean hasThoseRows = group.getColumns().stream()
                .map(ColumnChunk::getMeta_data)
                .anyMatch(column -> column == null || column.getNum_values() >= group.getNum_rows());
        // A row group without rows is never opened, so its values would be skipped unseen.
        boolean hidesValues = group.getNum_rows() == 0
                && group.getColumns().stream()
                        .map(ColumnChunk::getMeta_data)
                        .anyMatch(column -> column != null && column.getNum_values() > 0);
        if (group.getNum_rows() < 0
                || hidesValues
                || (!hasThoseRows && !group.getColumns().isEmpty())) {
            throw new IOException("a row group's number of rows is impossible");
        }
    }

    private static void keepWhatReadingNeeds(ColumnMetaData column) {
        column.getEncodings().removeIf(Objects::isNull);
        column.unsetEncoding_stats();
        column.unsetStatistics();
        column.unsetGeospatial_statistics();
    }

    private static void requireShallow(List<SchemaElement> depthFirst) {
        Deque<Integer> childrenLeft = new ArrayDeque<>();
        for (SchemaElement element : depthFirst) {
            if (!childrenLeft.isEmpty()) {
                childrenLeft.push(childrenLeft.pop() - 1);
            }
            childrenLeft.push(element.getNum_children());
            if (childrenLeft.size() > MAX_SCHEMA_DEPTH) {
                throw ErrorCode.LIMIT_EXCEEDED.error(
                        "A Parquet file's schema is nested too deeply: more than " + MAX_SCHEMA_DEPTH + " levels.");
            }
            while (!childrenLeft.isEmpty() && childrenLeft.element() <= 0) {
                childrenLeft.pop();
            }
        }
    }
}

package io.deltafeed.kernel;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ExpressionHandler;
import io.delta.kernel.engine.FileReadRequest;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.FileSystemClient;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.delta.kernel.utils.FileStatus;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.Location;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Lets Kernel read the files that it is handed, and do nothing else. Its paths are mere labels that {@code locate} turns
 * into locations, so its own parsing of paths can neither change nor escape them.
 */
record LogEngine(DataFiles files, Function<String, Location> locate, Function<String, InputStream> openJson)
        implements Engine, JsonHandler, ParquetHandler, FileSystemClient {

    @Override
    public CloseableIterator<FileReadResult> readParquetFiles(
            CloseableIterator<FileStatus> wanted, StructType schema, Optional<Predicate> predicate) {
        return wanted.flatMap(file -> new ParquetBatches(files, locate.apply(file.getPath()), file.getSize(), schema)
                .map(batch -> new FileReadResult(batch, file.getPath())));
    }

    @Override
    public CloseableIterator<ColumnarBatch> readJsonFiles(
            CloseableIterator<FileStatus> wanted, StructType schema, Optional<Predicate> predicate) {
        return wanted.flatMap(file -> new JsonBatches(openJson.apply(file.getPath()), schema));
    }

    @Override
    public CloseableIterator<ByteArrayInputStream> readFiles(CloseableIterator<FileReadRequest> ranges) {
        return ranges.map(range -> {
            try (InputStream in =
                    files.open(locate.apply(range.getPath()), range.getStartOffset(), range.getReadLength())) {
                return new ByteArrayInputStream(in.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public JsonHandler getJsonHandler() {
        return this;
    }

    @Override
    public ParquetHandler getParquetHandler() {
        return this;
    }

    @Override
    public FileSystemClient getFileSystemClient() {
        return this;
    }

    @Override
    public ExpressionHandler getExpressionHandler() {
        throw new UnsupportedOperationException();
    }

    @Override
    public ColumnarBatch parseJson(ColumnVector json, StructType schema, Optional<ColumnVector> selection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void writeJsonFileAtomically(String path, CloseableIterator<Row> rows, boolean overwrite) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CloseableIterator<DataFileStatus> writeParquetFiles(
            String folder, CloseableIterator<FilteredColumnarBatch> data, List<Column> statistics) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void writeParquetFileAtomically(String path, CloseableIterator<FilteredColumnarBatch> data) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String resolvePath(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStatus getFileStatus(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean mkdirs(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean delete(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copyFileAtomically(String source, String target, boolean overwrite) {
        throw new UnsupportedOperationException();
    }
}

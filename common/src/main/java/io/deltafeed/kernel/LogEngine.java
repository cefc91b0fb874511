package io.deltafeed.kernel;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.engine.DefaultParquetHandler;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Function;

/** Kernel's default engine with {@link JsonBatches} for JSON and {@link ParquetBatches} for Parquet. */
final class LogEngine extends DefaultEngine implements JsonHandler {
    private final ReadOnlyFileIO parquetFiles;
    private final Function<String, InputStream> openJson;

    LogEngine(ReadOnlyFileIO parquetFiles, Function<String, InputStream> openJson) {
        super(parquetFiles);
        this.parquetFiles = parquetFiles;
        this.openJson = openJson;
    }

    @Override
    public ParquetHandler getParquetHandler() {
        return new DefaultParquetHandler(parquetFiles) {
            @Override
            public CloseableIterator<FileReadResult> readParquetFiles(
                    CloseableIterator<FileStatus> files, StructType schema, Optional<Predicate> predicate) {
                return files.flatMap(file -> new ParquetBatches(
                                parquetFiles.files(),
                                parquetFiles.locate().apply(file.getPath()),
                                file.getSize(),
                                schema)
                        .map(batch -> new FileReadResult(batch, file.getPath())));
            }
        };
    }

    @Override
    public JsonHandler getJsonHandler() {
        return this;
    }

    @Override
    public CloseableIterator<ColumnarBatch> readJsonFiles(
            CloseableIterator<FileStatus> files, StructType schema, Optional<Predicate> predicate) {
        return files.flatMap(file -> new JsonBatches(openJson.apply(file.getPath()), schema));
    }

    @Override
    public ColumnarBatch parseJson(ColumnVector json, StructType schema, Optional<ColumnVector> selection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void writeJsonFileAtomically(String path, CloseableIterator<Row> rows, boolean overwrite) {
        throw new UnsupportedOperationException();
    }
}

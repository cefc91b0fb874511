package io.deltafeed.rows;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Sequence;
import io.deltafeed.kernel.DeletedRows;
import io.deltafeed.rows.parquet.ParquetFile;
import io.deltafeed.rows.parquet.ValueWriter;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The changed rows of one part, in the file's order. */
final class PartRows implements Sequence<PartRows.Row> {
    private static final Struct CHANGE_TYPE = new Struct(
            List.of(new Field("_change_type", Scalar.STRING, "_change_type", null, Field.Source.DATA_FILE, List.of())));

    /** @param key null for a table without keys */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
    record Row(ChangeType type, byte @Nullable [] key, byte[] json, long index) {}

    private final JsonBytes out = new JsonBytes();
    private final FileAction action;
    private final ParquetFile file;
    private final LongPredicate changed;
    private final Supplier<ChangeType> types;
    private final Supplier<byte @Nullable []> keys;
    private final ValueWriter rows;
    private final long rowCount;
    private long index;

    static Sequence<Row> open(Part part, long fromRow, RowShape shape, TableFiles files) {
        try {
            return part.isEmpty() ? Sequence.empty() : new PartRows(part, fromRow, shape, files);
        } catch (IOException | RuntimeException e) {
            throw named(e, part.file());
        }
    }

    private PartRows(Part part, long fromRow, RowShape shape, TableFiles files) throws IOException {
        this.action = part.file();
        this.file = new ParquetFile(files, files.resolve(action.path()), action.size());
        this.rowCount = file.rowCount();
        this.index = fromRow;
        LongPredicate live = DeletedRows.of(action, files).negate();
        this.changed = part.counterpart() == null
                ? live
                : DeletedRows.of(part.counterpart(), files).and(live);
        this.rows = file.writer(shape.row(), this::partitionValue, shape.form());
        this.keys = shape.isKeyed() ? keys(shape) : () -> null;
        ChangeType ofAll = part.type();
        this.types = ofAll != null ? () -> ofAll : storedTypes(shape);
    }

    @Override
    public @Nullable Row next() {
        while (index < rowCount && !changed.test(index)) {
            index++;
        }
        if (index >= rowCount) {
            return null;
        }
        try {
            file.moveTo(index);
            return new Row(types.get(), keys.get(), json(rows), index++);
        } catch (IOException | RuntimeException e) {
            throw named(e, action);
        }
    }

    private Supplier<byte @Nullable []> keys(RowShape shape) {
        ValueWriter key = file.writer(shape.key(), this::partitionValue, shape.form());
        RowShape.Wrapper wrapper = shape.keyWrapper();
        return () -> {
            key.write(out.raw(wrapper.start()));
            return out.raw(wrapper.end()).take();
        };
    }

    private Supplier<ChangeType> storedTypes(RowShape shape) {
        ValueWriter type = file.writer(CHANGE_TYPE, this::partitionValue, shape.form());
        return () -> ChangeType.of(json(type));
    }

    private @Nullable String partitionValue(Field column) {
        try {
            return column.partitionValue(action.partitionValues());
        } catch (IllegalArgumentException e) {
            throw ErrorCode.LOG_CORRUPT.error(
                    "The log's value of the partition column %s, a %s, cannot be read for %s: %s."
                            .formatted(column.name(), column.type(), action.path(), e.getMessage()));
        }
    }

    private byte[] json(ValueWriter writer) {
        writer.write(out);
        return out.take();
    }

    /** Storage fails by name, so whatever else goes wrong while decoding comes from the file's bytes. */
    private static DeltafeedException named(Exception failure, FileAction file) {
        DeltafeedException known = DeltafeedException.within(failure);
        if (known != null) {
            return known;
        }
        Throwable cause = failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
        String problem = Objects.requireNonNull(cause).getMessage();
        return ErrorCode.FILE_CORRUPT.error(
                "The Parquet file %s cannot be read: %s.".formatted(file.path(), problem == null ? cause : problem),
                failure);
    }
}

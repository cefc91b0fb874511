package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.plan.Split;
import java.io.UncheckedIOException;

/** A stage that works on one data file. */
abstract class FileStage extends Stage {
    final Split split;

    FileStage(StreamContext stream, Split split) {
        super(stream);
        this.split = split;
    }

    /** Storage fails by name, so whatever else goes wrong comes from the file's bytes, too deep a nesting included. */
    @Override
    final DeltafeedException explain(Throwable failure) {
        if (failure instanceof Error && !(failure instanceof StackOverflowError)) {
            return super.explain(failure);
        }
        Throwable cause = failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
        String message = requireNonNull(cause).getMessage();
        String problem = message == null ? "its bytes are not valid Parquet" : message.replaceFirst("\\.$", "");
        return ErrorCode.FILE_CORRUPT.error(
                "The Parquet file %s cannot be read: %s.".formatted(split.file().path(), problem), failure);
    }
}

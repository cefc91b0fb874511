package io.deltafeed.rows.stages;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.rows.plan.Split;
import java.io.IOException;

/** A stage that works on one data file. */
abstract class FileStage extends Stage {
    final Split split;

    FileStage(StreamContext stream, Split split) {
        super(stream);
        this.split = split;
    }

    /** Storage fails by name, so an {@link IOException} is the page layer's verdict. Anything else is a bug. */
    @Override
    final DeltafeedException explain(Throwable failure) {
        Throwable cause = failure instanceof MalformedFileException verdict ? verdict.getCause() : failure;
        if (!(cause instanceof IOException) || DeltafeedException.within(failure) != null) {
            return super.explain(failure);
        }
        String problem = requireNonNullElse(cause.getMessage(), "its bytes are not valid Parquet");
        return ErrorCode.FILE_CORRUPT.error(
                "The Parquet file %s cannot be read: %s."
                        .formatted(split.file().path(), problem.replaceFirst("\\.$", "")),
                failure);
    }
}

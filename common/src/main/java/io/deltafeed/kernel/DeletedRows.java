package io.deltafeed.kernel;

import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorStoredBitmap;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileAction;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.DataFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Loads deletion vectors with Kernel, which checks their size and checksum. */
public final class DeletedRows {
    /** Kernel wants a path, but {@link LogEngine} decides what is read. */
    private static final String LABEL = "file:/vector";

    private DeletedRows() {}

    /** Tells by its index whether a row of the file is deleted. */
    public static LongPredicate of(FileAction file, DataFiles files) {
        DeletionVector vector = file.deletionVector();
        if (vector == null) {
            return row -> false;
        }
        var descriptor = new DeletionVectorDescriptor(
                vector.isInline() ? "i" : "p",
                vector.isInline() ? vector.pathOrInlineDv() : LABEL,
                Optional.ofNullable(vector.offset()),
                vector.sizeInBytes(),
                vector.cardinality());
        var storage = new LogEngine(
                files, label -> files.resolve(VectorFiles.path(vector)), label -> InputStream.nullInputStream());
        try {
            return new DeletionVectorStoredBitmap(descriptor, Optional.of(LABEL)).load(storage)::contains;
        } catch (IOException | RuntimeException failure) {
            DeltafeedException known = DeltafeedException.within(failure);
            if (known != null) {
                throw known;
            }
            String place = vector.isInline() ? "in the log" : VectorFiles.path(vector);
            throw ErrorCode.FILE_CORRUPT.error(
                    "The deletion vector of %s (%s) is corrupt: %s.".formatted(file.path(), place, failure), failure);
        }
    }
}

package io.deltafeed.storage;

import io.deltafeed.core.DeltafeedException;
import java.io.InputStream;
import java.util.Optional;

/**
 * What it takes to read a table's rows, wherever its files lie. Thread-safe. Every failure, also of a returned stream, is
 * a {@link DeltafeedException}.
 */
public interface DataFiles {
    /** The file that an action names, or {@code PATH_OUTSIDE_TABLE}. */
    Location resolve(String path);

    /** Empty if the file does not exist. Its time may be coarser than a listing's. */
    Optional<StoredFile> stat(Location file);

    /** Up to {@code length} bytes from {@code offset}; fewer only at the file's end. Cheap to close early. */
    InputStream open(Location file, long offset, long length);

    /** Present while the table's object store leaves calls unanswered, long before they fail. It makes no call. */
    default Optional<DeltafeedException> silence() {
        return Optional.empty();
    }
}

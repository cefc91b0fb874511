package io.deltafeed.storage;

import io.deltafeed.core.Sequence;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/**
 * One table's view of storage, confined to its location and auxiliary locations: whoever writes a table must not be
 * able to share the rest of the bucket. Thread-safe.
 *
 * <p>Every failure, also of a returned stream, is a {@link io.deltafeed.core.DeltafeedException}: {@code FILE_MISSING},
 * {@code FILE_CHANGED}, {@code PATH_OUTSIDE_TABLE}, {@code STORAGE_DENIED} or {@code STORAGE_UNAVAILABLE};
 * {@code TABLE_NOT_FOUND} if the bucket does not exist; or {@code INVALID_CONFIGURATION} from every method, if a configured location cannot be understood.
 */
public interface TableFiles extends DataFiles {
    /** The table's location, then its auxiliary locations. */
    List<Location> roots();

    default Location root() {
        return roots().get(0);
    }

    /**
     * Where a path of the log points: decoded once, relative to {@code folder} unless it is absolute, and refused if it
     * lies outside the roots. This looks at the text alone; symbolic links are checked on opening.
     */
    Location resolve(Location folder, String uriPath);

    @Override
    default Location resolve(String uriPath) {
        return resolve(root(), uriPath);
    }

    /**
     * The files directly in a folder whose names start with {@code namePrefix} and sort after {@code afterName}, in order.
     * None if it is absent. Give a prefix where the folder has large subfolders: Azure can start at a name only in a
     * listing that goes through all that lies below the prefix.
     */
    Sequence<StoredFile> list(Location folder, String namePrefix, String afterName);

    /** Whether {@link #list} would give a file. It spares a large folder's first page of a thousand names. */
    boolean hasFile(Location folder, String namePrefix);

    /** The folders directly in a folder, in no particular order. None if it is absent. */
    Sequence<Location> folders(Location folder);

    /** The whole file, as it was listed: one that has been rewritten since is {@code FILE_CHANGED}. */
    InputStream open(StoredFile file);

    /** URLs that last from now for the configured time. */
    UrlSigner signer();

    /** The file's own URI, percent-encoded, in the scheme that its root was configured with. It grants nothing. */
    String uri(Location file);

    /** Calls back, on another thread, when a folder's files may have changed. Empty where storage cannot tell. */
    Optional<Watch> watch(Location folder, Runnable onChange);

    interface Watch extends AutoCloseable {
        /** Whether it tells of most changes only, so that the folder must be polled as often as without it. */
        default boolean mayMissChanges() {
            return false;
        }

        @Override
        void close();
    }
}

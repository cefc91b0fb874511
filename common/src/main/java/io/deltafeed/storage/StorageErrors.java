package io.deltafeed.storage;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;

/** The failures that all stores share, in the same words. */
final class StorageErrors {
    private StorageErrors() {}

    static DeltafeedException missing(Location file) {
        return ErrorCode.FILE_MISSING.error("The file " + UriPaths.quote(file)
                + " does not exist. VACUUM, log retention or a lifecycle rule may have removed it.");
    }

    static DeltafeedException changed(Location file) {
        return ErrorCode.FILE_CHANGED.error(
                "The file " + UriPaths.quote(file) + " was rewritten while it was being read. Try again.");
    }

    static DeltafeedException denied(Location location, String reason) {
        return ErrorCode.STORAGE_DENIED.error("Storage refuses access to " + UriPaths.quote(location) + ": " + reason
                + ". Check the credentials and their permission to list and read there.");
    }

    static DeltafeedException unavailable(Location location, String reason, Throwable cause) {
        return ErrorCode.STORAGE_UNAVAILABLE.error(
                "Storage is unavailable for " + UriPaths.quote(location) + ": " + reason
                        + ". Check that it is running and reachable, then try again.",
                cause);
    }
}

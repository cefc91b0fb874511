package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.util.List;

/**
 * The local file that a valid URL names.
 *
 * @param root an index into the table's roots
 * @param path decoded, and relative to that root
 */
public record SignedFile(TableName table, int root, String path) {
    /** Where it lies among the files of {@link #table}, as that is configured now. */
    public Location in(TableFiles files) {
        List<Location> roots = files.roots();
        if (root >= roots.size() || !roots.get(root).isLocal()) {
            throw ErrorCode.FILE_MISSING.error("The table has moved since this URL was signed. Query it again.");
        }
        return roots.get(root).child(path);
    }
}

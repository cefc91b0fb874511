package io.deltafeed.rows.plan;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.RemoveFile;
import org.jspecify.annotations.Nullable;

/**
 * A file's share in a version: those of its rows that its own deletion vector leaves, and that its counterpart's, if
 * it has one, does not.
 *
 * @param type of all those rows; null in a {@code cdc} file, where each has its own
 * @param counterpart the same file's add, if this is a remove, or the other way round
 */
public record FilePart(
        FileAction file,
        @Nullable ChangeType type,
        @Nullable FileAction counterpart) {
    /** The id of the file's first row, if the table tracks rows. */
    public @Nullable Long baseRowId() {
        Long own = file instanceof AddFile add
                ? add.baseRowId()
                : file instanceof RemoveFile remove ? remove.baseRowId() : null;
        return own == null && counterpart instanceof AddFile again ? again.baseRowId() : own;
    }

    /** Its weight in the progress of its version. The log need not give a removed file's size. */
    public long bytes() {
        return Math.max(1, file.size());
    }

    /** Known from the log alone, so that the file is not opened. */
    boolean isEmpty() {
        return counterpart != null
                && (counterpart.deletionVector() == null
                        || counterpart.deletionVector().equals(file.deletionVector()));
    }
}

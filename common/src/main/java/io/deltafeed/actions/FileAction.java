package io.deltafeed.actions;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.schema.Field;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An action on one data file. Each keeps every field of the log, since delta format passes them on. */
public sealed interface FileAction extends Action permits AddFile, RemoveFile, CdcFile {
    /** As the log spells it: a URI, usually relative to the table. */
    String path();

    /** By physical column name. */
    Map<String, @Nullable String> partitionValues();

    long size();

    boolean dataChange();

    @Nullable
    DeletionVector deletionVector();

    /** The characters of its texts, which are the part of its line that has no bound. */
    default long textChars() {
        long chars = path().length() + chars(partitionValues());
        DeletionVector vector = deletionVector();
        if (vector != null) {
            chars += vector.pathOrInlineDv().length();
        }
        if (this instanceof AddFile add) {
            return chars + chars(add.stats()) + chars(add.tags());
        } else if (this instanceof RemoveFile remove) {
            return chars + chars(remove.stats()) + chars(remove.tags());
        }
        return chars + chars(((CdcFile) this).tags());
    }

    private static long chars(@Nullable FileStats stats) {
        return stats == null ? 0 : stats.size();
    }

    private static long chars(@Nullable Map<String, @Nullable String> map) {
        long chars = 0;
        if (map != null && !map.isEmpty()) {
            for (Map.Entry<String, @Nullable String> entry : map.entrySet()) {
                chars += entry.getKey().length()
                        + (entry.getValue() == null ? 0 : entry.getValue().length());
            }
        }
        return chars;
    }

    /** As {@link io.deltafeed.schema.PartitionText} spells it, or null for a null. */
    default @Nullable String partitionValue(Field column) {
        try {
            return column.partitionValue(partitionValues());
        } catch (IllegalArgumentException e) {
            throw ErrorCode.LOG_CORRUPT.error(
                    "The log's value of the partition column %s, a %s, cannot be read for %s: %s."
                            .formatted(column.name(), column.type(), path(), e.getMessage()));
        }
    }
}

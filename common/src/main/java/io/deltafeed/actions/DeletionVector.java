package io.deltafeed.actions;

import org.jspecify.annotations.Nullable;

/**
 * Where to find the rows of a data file that count as deleted.
 *
 * @param storageType {@code u} for a file named by a UUID, {@code p} for a path, {@code i} for inline
 */
public record DeletionVector(
        String storageType, String pathOrInlineDv, @Nullable Integer offset, int sizeInBytes, long cardinality) {

    public boolean isInline() {
        return storageType.equals("i");
    }

    /** With a file's path, this is what the log means by "the same file". */
    public String uniqueId() {
        return storageType + pathOrInlineDv + (offset == null ? "" : "@" + offset);
    }
}

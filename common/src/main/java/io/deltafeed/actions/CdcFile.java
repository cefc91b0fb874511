package io.deltafeed.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of change rows, each with a {@code _change_type}. */
public record CdcFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        boolean dataChange,
        @Nullable Map<String, @Nullable String> tags)
        implements FileAction {

    @Override
    public @Nullable DeletionVector deletionVector() {
        return null;
    }
}

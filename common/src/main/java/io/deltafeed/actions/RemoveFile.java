package io.deltafeed.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

public record RemoveFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        @Nullable Long deletionTimestamp,
        boolean dataChange,
        @Nullable Boolean extendedFileMetadata,
        @Nullable FileStats stats,
        @Nullable Map<String, @Nullable String> tags,
        @Nullable DeletionVector deletionVector,
        @Nullable Long baseRowId,
        @Nullable Long defaultRowCommitVersion)
        implements FileAction {}

package io.deltafeed.actions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

public record AddFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        long modificationTime,
        boolean dataChange,
        @Nullable FileStats stats,
        @Nullable Map<String, @Nullable String> tags,
        @Nullable DeletionVector deletionVector,
        @Nullable Long baseRowId,
        @Nullable Long defaultRowCommitVersion,
        @Nullable String clusteringProvider)
        implements FileAction {}

package io.deltafeed.actions;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The little of a commit's free-form provenance that changes what the commit means. */
public record CommitInfo(
        @Nullable Long inCommitTimestamp, @Nullable String operation, Map<String, @Nullable String> operationMetrics)
        implements Action {

    /** Such a MERGE may still rewrite files, and writes no change files to say that nothing changed. */
    public boolean isMergeThatChangedNoRow() {
        return "MERGE".equals(operation)
                && Stream.of("numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted")
                        .allMatch(metric -> "0".equals(operationMetrics.get(metric)));
    }
}

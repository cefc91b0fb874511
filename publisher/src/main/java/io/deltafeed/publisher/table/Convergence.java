package io.deltafeed.publisher.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a keyed snapshot needs to delete the keys that the table lacks. It is part of a cursor's stored format.
 *
 * @param startOffsets where each partition of the topic ended when the snapshot began
 * @param deleted how many keys are deleted so far, which makes the cursor differ after each batch
 * @param isRecovery whether the table went to this snapshot by itself
 * @param earlierTopics those that the rows have left, oldest first. A consumer that comes along still has their keys.
 * @param hasHiddenKeys true if the older records may have keys that the policy now keeps back; null for false
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Convergence(
        List<Long> startOffsets,
        long deleted,
        boolean isRecovery,

        @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> earlierTopics,
        @Nullable Boolean hasHiddenKeys) {

    public Convergence {
        earlierTopics = List.copyOf(earlierTopics);
        startOffsets = List.copyOf(startOffsets);
    }

    Convergence afterDeleting(int keys) {
        return new Convergence(startOffsets, deleted + keys, isRecovery, earlierTopics, hasHiddenKeys);
    }

    public boolean hasOlderRecords() {
        return !earlierTopics.isEmpty() || startOffsets.stream().anyMatch(offset -> offset > 0);
    }

    public boolean isOlder(int partition, long offset) {
        return partition < startOffsets.size() && offset < startOffsets.get(partition);
    }
}

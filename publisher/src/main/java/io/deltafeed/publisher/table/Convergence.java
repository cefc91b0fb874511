package io.deltafeed.publisher.table;

import java.util.List;

/**
 * What a keyed snapshot needs to delete the keys that the table lacks. It is part of a cursor's stored format.
 *
 * @param startOffsets where each partition of the topic ended when the snapshot began
 * @param deleted how many keys are deleted so far, which makes the cursor differ after each batch
 * @param isRecovery whether the table went to this snapshot by itself
 */
public record Convergence(List<Long> startOffsets, long deleted, boolean isRecovery) {
    public Convergence {
        startOffsets = List.copyOf(startOffsets);
    }

    public boolean hasOlderRecords() {
        return startOffsets.stream().anyMatch(offset -> offset > 0);
    }

    public boolean isOlder(int partition, long offset) {
        return partition < startOffsets.size() && offset < startOffsets.get(partition);
    }
}

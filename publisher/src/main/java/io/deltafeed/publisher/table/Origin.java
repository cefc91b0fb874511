package io.deltafeed.publisher.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.log.SnapshotPin;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's lines or rows began.
 *
 * @param epoch rises with each move or reset
 * @param start the first version
 * @param snapshot present if that version is published as a snapshot, rather than as its changes
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Origin(long epoch, long start, @Nullable SnapshotPin snapshot) {
    public Origin withEpoch(long changed) {
        return new Origin(changed, start, snapshot);
    }
}

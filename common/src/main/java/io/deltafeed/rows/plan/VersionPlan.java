package io.deltafeed.rows.plan;

import io.deltafeed.core.Sequence;
import io.deltafeed.log.Anchor;
import java.util.function.Supplier;

/**
 * How one version, or one snapshot, becomes events.
 *
 * @param shapeOfRemoved differs from {@code shape} in a version that changes the schema
 * @param planningBytes about what listing its parts holds in memory
 * @param addsRows false if the log shows that it only removes rows
 * @param outdatesCopies whether its new schema leaves a consumer with rows or keys that its events do not mend
 */
public record VersionPlan(
        Anchor anchor,
        long commitMillis,
        RowShape shape,
        RowShape shapeOfRemoved,
        Order order,
        Supplier<Sequence<FilePart>> parts,
        long planningBytes,

        boolean addsRows,
        boolean outdatesCopies) {

    /** The order of a version's events, on which positions rest. */
    public enum Order {
        /** That of the files, where nothing has to be paired. */
        BY_FILE,
        /** That of a snapshot's files. */
        SNAPSHOT,
        /** That of the keys, with each event saying all that the version did to its key. */
        BY_KEY,
        /** That of the keys, without the rows that are the same before and after. */
        BY_KEY_WITHOUT_COPIES
    }

    public long version() {
        return anchor.version();
    }

    public boolean isPaired() {
        return order == Order.BY_KEY || order == Order.BY_KEY_WITHOUT_COPIES;
    }

    public boolean isSnapshot() {
        return order == Order.SNAPSHOT;
    }

    /** The splits from a row of a part on. Parts that are known to have no rows that may leave are left out. */
    public Sequence<Split> splitsFrom(long partIndex, long row) {
        long[] nextIndex = {0};
        long[] bytes = {0};
        return parts.get().map(part -> {
            long index = nextIndex[0]++;
            long bytesBefore = bytes[0];
            bytes[0] += part.bytes();
            RowShape ofPart = part.type() == ChangeType.DELETE ? shapeOfRemoved : shape;
            return index < partIndex || part.isEmpty() || !ofPart.filter().mayKeepRowsOf(part.file())
                    ? null
                    : new Split(index, bytesBefore, part, index == partIndex ? row : 0, ofPart, false);
        });
    }

    /** The {@link FilePart#bytes} of all its parts. This lists them, and so waits for storage. */
    public long countBytes() {
        long[] bytes = {0};
        parts.get().forEach(part -> bytes[0] += part.bytes());
        return bytes[0];
    }
}

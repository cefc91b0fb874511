package io.deltafeed.rows.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.policy.Policy;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.runtime.Memory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notes where the rows are stored that a sink may have to reject. Only the sink knows which of the large ones its topic
 * takes, and by then a sorted version has lost the order of its files. Thread-safe.
 */
public final class Pointers {
    private static final int BYTES_PER_POINTER = 160;

    /** Its fields are as long as any event's. */
    private static final Stamp LONGEST_STAMP =
            new Stamp(Long.MAX_VALUE, 253_402_300_799_999L, Long.MAX_VALUE, Stamp.InSnapshot.LAST);

    private final Losses losses;
    private final PolicyConfig policy;
    private final RowFormat.@Nullable ImageWriter plainKey;
    private final long bytesBesideFrame;

    /** @param plain writes the keys, so that a person can read them whatever the events' format is */
    public Pointers(RowShape shape, RowOptions options, RowFormat plain, Losses losses, RowFormat.Envelope envelope) {
        this.losses = losses;
        this.policy = options.policy();
        this.plainKey = RowEncoder.keyWriter(plain, shape);
        int frameBytes = Stream.of(ChangeType.values())
                .mapToInt(type -> envelope.frame(type, LONGEST_STAMP).bytes())
                .max()
                .orElseThrow();
        this.bytesBesideFrame = options.rejectAboveBytes().orElseThrow() - frameBytes;
    }

    /** Takes changes that have one row each, which are the batch's kept rows from the {@code firstRow}th on. */
    public void addTo(Changes changes, ColumnBatch batch, int firstRow, String path, Memory memory) {
        String file = Policy.redact(policy, path);
        for (int i = 0; i < changes.size(); i++) {
            int row = batch.kept()[firstRow + i];
            String loss = losses.lossIn(batch.columns(), row);
            int keyBytes = changes.beforeStart(i) - changes.keyStart(i);
            // An update holds two rows, and is too large only if one of them takes more than half of the room.
            if (loss != null || keyBytes + 2L * (changes.end(i) - changes.beforeStart(i)) > bytesBesideFrame) {
                memory.reserve(BYTES_PER_POINTER + keyBytes);
                changes.point(
                        i,
                        changes.type(i).hasAfter(),
                        new RowPointer(file, batch.rowIndexes()[row], keyOf(batch, row), loss));
            }
        }
    }

    private @Nullable String keyOf(ColumnBatch batch, int row) {
        if (plainKey == null) {
            return null;
        }
        JsonBytes key = new JsonBytes();
        plainKey.write(batch.columns(), row, key);
        return new String(key.take(), UTF_8);
    }
}

package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.pairing.ExternalSort;
import io.deltafeed.rows.pairing.Spill;

/** The sorts of a verification. */
final class Sorts {
    private static final int PAIRS_PER_REPORT = 1 << 14;

    private Sorts() {}

    /** It takes an eighth of the heap at most, which leaves room for the snapshot that is read beside it. */
    static ExternalSort open(PublishedTable table) {
        Spill spill = RowOptions.of(table.config().name()).spill();
        return new ExternalSort(spill.withMemory(
                Math.min(spill.memoryBytes(), table.deltaLog().budget().capacityBytes() / 4)));
    }

    static void read(ExternalSort sort, VerifyOptions.Listener listener, ExternalSort.Reader reader) {
        long[] done = {0};
        sort.readAll((key, value, isLastOfKey) -> {
            if (done[0]++ % PAIRS_PER_REPORT == 0) {
                listener.progress(done[0], sort.size(), "compared");
            }
            reader.read(key, value, isLastOfKey);
        });
    }
}

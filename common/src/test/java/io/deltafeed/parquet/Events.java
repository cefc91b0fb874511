package io.deltafeed.parquet;

import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;

/** Reads a commit's events through the whole pipeline. */
final class Events {
    private Events() {}

    /** From a row of the commit's first file on. */
    static Sequence<RowEvent> of(DeltaTable table, long version, long fromRow) {
        StreamPosition from = new StreamPosition(Anchor.at(table, version), new RowPosition(false, 0, fromRow), null);
        return RowStream.open(table, RowOptions.of(new TableName("s", "d", "t")), from, version)
                .events();
    }
}

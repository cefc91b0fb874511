package io.deltafeed.parquet;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.TableRows;
import io.deltafeed.rows.pairing.Spill;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;

/** Reads a commit's events through the whole pipeline. */
final class Events {
    private Events() {}

    /** From a row of the commit's first file on. */
    static Sequence<RowEvent> of(DeltaTable table, long version, long fromRow) {
        return new TableRows(
                        table,
                        new TableName("s", "d", "t"),
                        Feed.CHANGES,
                        new RowsConfig("rows", 1, List.of(), List.of(), RowsConfig.Format.JSON),
                        new Spill(1 << 20, Path.of(System.getProperty("java.io.tmpdir"))),
                        InstantSource.system())
                .of(table.commit(version), table.stateAt(version))
                .from(new RowPosition(false, 0, fromRow), () -> false);
    }
}

package io.deltafeed.publisher.rows.reading;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.publisher.checkpoint.Checkpoint;
import io.deltafeed.publisher.feed.PublishedTable;
import io.deltafeed.publisher.rows.cursor.Cursor;
import io.deltafeed.publisher.status.Tracker;
import org.jspecify.annotations.Nullable;

/** To read a table's events from its cursor to the last version that its checkpoint has whole. */
public record Assignment(
        PublishedTable table, @Nullable Cursor cursor, Checkpoint checkpoint, Takeover takeover, Tracker tracker) {

    RowsConfig rows() {
        return table.publish().rows().orElseThrow();
    }
}

package io.deltafeed.publisher.rows.reading;

import io.deltafeed.publisher.rows.cursor.Cursor;
import io.deltafeed.rows.RowEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events between two cursors. It may be published only where the stored cursor is {@code from}.
 *
 * @param bytes of the events' keys and values
 */
public record Batch(@Nullable Cursor from, List<RowEvent> events, long bytes, Cursor to) {}

package io.deltafeed.server.tables;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Bound;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowCursor;
import java.util.Optional;

/**
 * {@code GET .../rows}. Both ends are inclusive.
 *
 * @param start absent for a snapshot, which is of the range's last version
 * @param end the latest version if absent or later than that
 * @param feed absent for the table's own
 * @param cursor present if it gave the start, which may then be inside that version
 */
record RowsRequest(
        Optional<Bound> start,
        Optional<Bound> end,
        EventForm.Envelope envelope,
        Optional<Feed> feed,
        @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<RowCursor> cursor) {}

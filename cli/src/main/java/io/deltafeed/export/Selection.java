package io.deltafeed.export;

import io.deltafeed.core.Feed;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Start;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.UnchangedRows;
import java.util.List;
import java.util.Optional;

/**
 * Which changes were asked for.
 *
 * @param from absent for the latest commit that changed rows
 * @param to absent for the latest version
 * @param keys empty for the table's own
 * @param feed absent for the best that the table allows
 * @param duplicateKeys absent for the table's own choice
 * @param unchanged absent for the table's own choice
 */
public record Selection(
        Optional<Start> from,
        Optional<Bound> to,
        List<String> keys,
        Optional<Feed> feed,
        EventForm.Envelope envelope,
        Optional<DuplicateKeys> duplicateKeys,
        Optional<UnchangedRows> unchanged) {}

package io.deltafeed.export;

import io.deltafeed.changes.Bound;
import io.deltafeed.config.EventForm;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.StartFrom;
import io.deltafeed.core.Feed;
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
 */
public record Selection(
        Optional<StartFrom> from,
        Optional<Bound> to,
        List<String> keys,
        Optional<Feed> feed,
        EventForm.Envelope envelope,
        Optional<RowsConfig.DuplicateKeys> duplicateKeys) {}

package io.deltafeed.config;

import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.EventForm.Format;
import io.deltafeed.rows.RowOptions;
import java.util.List;

/**
 * How one table's changed rows go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param keys empty for events without a key
 * @param columns empty for all of them; otherwise they include the keys
 * @param heals whether a topic with keys gets a snapshot by itself once its earlier records are out of date
 */
public record RowsConfig(
        String topic,
        int partitions,
        List<String> keys,
        List<String> columns,
        EventForm form,
        DuplicateKeys duplicateKeys,
        boolean heals) {
    public RowsConfig {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** With these keys and columns, in this form. */
    public RowOptions applyTo(RowOptions options) {
        return options.withKeys(keys).withColumns(columns).withForm(form).withDuplicateKeys(duplicateKeys);
    }

    public Format format() {
        return form.format();
    }
}

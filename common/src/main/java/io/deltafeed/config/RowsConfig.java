package io.deltafeed.config;

import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.EventForm.Format;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.UnchangedRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How one table's changed rows go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param topicConfig Kafka's settings for the topic, if it has to be created
 * @param keys empty for events without a key
 * @param columns empty for all of them; otherwise they include the keys
 * @param heals whether a topic with keys gets a snapshot by itself once its earlier records are out of date
 * @param progressTopic gets a record at the end of each version
 * @param rejectsTopic gets a pointer to each row that cannot be sent. Without it, such a row stops the table.
 */
public record RowsConfig(
        String topic,
        int partitions,
        Map<String, String> topicConfig,
        List<String> keys,
        List<String> columns,
        EventForm form,
        DuplicateKeys duplicateKeys,
        UnchangedRows unchanged,
        boolean heals,
        Optional<String> progressTopic,
        Optional<String> rejectsTopic,
        Optional<Long> maxRowsPerSecond) {
    public RowsConfig {
        topicConfig = Map.copyOf(topicConfig);
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    /** With these keys and columns, in this form. */
    public RowOptions applyTo(RowOptions options) {
        return options.withKeys(keys)
                .withColumns(columns)
                .withForm(form)
                .withDuplicateKeys(duplicateKeys)
                .withUnchanged(unchanged);
    }

    public Format format() {
        return form.format();
    }

    public RowsConfig withTopic(String changed) {
        return new RowsConfig(
                changed,
                partitions,
                topicConfig,
                keys,
                columns,
                form,
                duplicateKeys,
                unchanged,
                heals,
                progressTopic,
                rejectsTopic,
                maxRowsPerSecond);
    }
}

package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.config.EventForm;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.policy.PolicyDigests;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a cursor's position depends on.
 *
 * @param topicId differs if the topic is deleted and created again
 * @param partitions of the topic; they decide where each key goes, or the whole table if it has no keys
 * @param keys in lower case, as are the columns
 * @param form the settings that shape an event and are not at their defaults, or null if all are
 * @param policy null without a policy
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RowTarget(
        String topic,
        String topicId,
        int partitions,
        List<String> keys,
        List<String> columns,
        String feed,
        String format,
        @Nullable String form,
        @Nullable PolicyDigests policy) {

    public RowTarget {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
    }

    public RowTarget(
            String topic,
            String topicId,
            int partitions,
            List<String> keys,
            List<String> columns,
            String feed,
            String format) {
        this(topic, topicId, partitions, keys, columns, feed, format, null, null);
    }

    /** The target that the table's present settings give. */
    public static RowTarget of(PublishedTable table, String topicId, int partitions) {
        RowsConfig rows = table.rows();
        return new RowTarget(
                rows.topic(),
                topicId,
                partitions,
                lowerCase(rows.keys()),
                lowerCase(rows.columns()),
                Target.spell(table.publish().feed()),
                Target.spell(rows.format()).replace('_', '-'),
                spell(rows.form()),
                table.config().policy().hasRules()
                        ? PolicyDigests.of(table.config().policy(), rows.keys())
                        : null);
    }

    PolicyDigests policyOrNone() {
        return requireNonNullElse(policy, PolicyDigests.NONE);
    }

    /** Whether a row has the same key, in the same partition of the same topic, under both. */
    public boolean placesKeysLike(RowTarget other) {
        return topic.equals(other.topic)
                && topicId.equals(other.topicId)
                && partitions == other.partitions
                && keys.equals(other.keys)
                && format.equals(other.format)
                && Objects.equals(form, other.form)
                && policyOrNone().keys().equals(other.policyOrNone().keys());
    }

    private static @Nullable String spell(EventForm form) {
        return form.equals(EventForm.of(form.format()))
                ? null
                : "envelope: %s, timestamps: %s, nested: %s"
                        .formatted(
                                Target.spell(form.envelope()),
                                Target.spell(form.timestamps()),
                                Target.spell(form.nested()));
    }

    private static List<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }
}

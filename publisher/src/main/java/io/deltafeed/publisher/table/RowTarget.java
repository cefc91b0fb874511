package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.policy.PolicyDigests;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowPosition;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cursor's position depends on.
 *
 * @param topicId differs if the topic is deleted and created again
 * @param partitions of the topic; they decide where each key goes, or the whole table if it has no keys
 * @param keys in lower case, as are the columns
 * @param feed the one that the rows are read from, which is {@code files} for rows with ids under {@code auto}
 * @param form the settings that shape an event. Format 1 leaves it out where all had the defaults of that time.
 * @param policy null without a policy
 * @param tableInKey null for false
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
        @Nullable PolicyDigests policy,
        @Nullable Boolean tableInKey) {

    private static final String FORM = "envelope: %s, timestamps: %s, nested: %s";

    public RowTarget {
        keys = List.copyOf(keys);
        columns = List.copyOf(columns);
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
                Target.spell(table.rowOptions().rowFeed()),
                Target.spell(rows.format()).replace('_', '-'),
                spell(rows.form(), rows.form().timestamps()),
                table.config().policy().hasRules()
                        ? PolicyDigests.of(table.config().policy(), rows.keys())
                        : null,
                (rows.form().tableInKey() && !rows.keys().isEmpty()) ? true : null);
    }

    PolicyDigests policyOrNone() {
        return requireNonNullElse(policy, PolicyDigests.NONE);
    }

    /** The form in full, also where format 1 has left it out. */
    String spelledForm() {
        String timestamps = switch (format) {
            case "connect-json" -> "millis";
            case "avro" -> "micros";
            default -> "text";
        };
        return requireNonNullElse(form, FORM.formatted("debezium", timestamps, "native"));
    }

    boolean differsOnlyInTimestamps(EventForm other) {
        return Stream.of(EventForm.TimestampForm.values())
                .anyMatch(timestamps ->
                        timestamps != other.timestamps() && spelledForm().equals(spell(other, timestamps)));
    }

    public boolean isInTopicOf(RowTarget other) {
        return topic.equals(other.topic) && topicId.equals(other.topicId);
    }

    /** Whether a row has the same key, in the same partition of the same topic, under both. */
    public boolean placesKeysLike(RowTarget other) {
        return isInTopicOf(other)
                && partitions == other.partitions
                && makesKeysLike(other)
                && spelledForm().equals(other.spelledForm());
    }

    /** Whether keys have the same fields, format and hashes under both. */
    boolean makesKeysLike(RowTarget other) {
        return keys.equals(other.keys)
                && format.equals(other.format)
                && Objects.equals(tableInKey, other.tableInKey)
                && policyOrNone().keys().equals(other.policyOrNone().keys());
    }

    /** What becomes of the rows that were sent under this target, once the other is in force. */
    public Coverage coverageUnder(RowTarget now) {
        if (!policyOrNone().equals(now.policyOrNone())) {
            return Coverage.POLICY_CHANGED;
        } else if (!Set.copyOf(columns).equals(Set.copyOf(now.columns))) {
            return Coverage.COLUMNS_CHANGED;
        }
        return Objects.equals(tableInKey, now.tableInKey) ? Coverage.WHOLE : Coverage.KEYS_CHANGED;
    }

    /** Whether that place in a version is another place under the other target's policy or columns. */
    public boolean shifts(@Nullable RowPosition position, RowTarget now) {
        PolicyDigests was = policyOrNone();
        PolicyDigests is = now.policyOrNone();
        return position != null
                && position.byKey()
                && (!was.where().equals(is.where())
                        || !was.keys().equals(is.keys())
                        || (position.dependsOnColumns()
                                && !(was.columns().equals(is.columns()) && columns.equals(now.columns))));
    }

    private static String spell(EventForm form, EventForm.TimestampForm timestamps) {
        return FORM.formatted(Target.spell(form.envelope()), Target.spell(timestamps), Target.spell(form.nested()));
    }

    private static List<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }
}

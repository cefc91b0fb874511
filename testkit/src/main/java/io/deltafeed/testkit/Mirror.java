package io.deltafeed.testkit;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A consumer's copy of one table, from events of any format and envelope. Avro comes as {@code deltafeed tail} shows it.
 * A row is its columns that are not null, as text, with each number in its shortest form.
 */
public final class Mirror {
    /** As a database has them, whose keys go by value and ignore case. */
    private final Map<String, Map<String, String>> byValue = new HashMap<>();

    /** As compaction leaves them. */
    private final Map<String, Map<String, String>> byBytes = new HashMap<>();

    private final List<Map<String, String>> withoutKeys = new ArrayList<>();
    private final List<Map<String, String>> neverThere = new ArrayList<>();

    public void apply(@Nullable String key, @Nullable String value) {
        Event event = value == null ? new Event(null, null) : Event.of(value);
        if (key != null) {
            JsonNode parsed = JsonMapper.shared().readTree(key);
            String equalKeys = columns(payloadOf(parsed), parsed.path("schema"))
                    .values()
                    .toString()
                    .toLowerCase(Locale.ROOT);
            byValue.compute(equalKeys, (same, old) -> event.after());
            byBytes.compute(key, (same, old) -> event.after());
        } else if (event.after() != null) {
            withoutKeys.add(event.after());
        } else if (event.before() != null && !withoutKeys.remove(event.before())) {
            neverThere.add(event.before());
        }
    }

    /** Whether the copy has exactly these rows, in whichever way its keys are compared. */
    public boolean equalsTable(Collection<Map<String, String>> rows) {
        List<String> expected = sorted(rows);
        return neverThere.isEmpty()
                && (withoutKeys.isEmpty()
                        ? sorted(byValue.values()).equals(expected)
                                && sorted(byBytes.values()).equals(expected)
                        : byBytes.isEmpty() && sorted(withoutKeys).equals(expected));
    }

    /** A row of the {@code json} format, as this copy would hold it. */
    public static Map<String, String> rowOf(JsonNode row) {
        return columns(row, JsonMapper.shared().missingNode());
    }

    @Override
    public String toString() {
        return "by value: %s%nby bytes: %s%nwithout keys: %s%ndeleted, but never there: %s"
                .formatted(sorted(byValue.values()), sorted(byBytes.values()), sorted(withoutKeys), neverThere);
    }

    private record Event(
            @Nullable Map<String, String> before, @Nullable Map<String, String> after) {
        static Event of(String text) {
            JsonNode parsed = JsonMapper.shared().readTree(text);
            JsonNode event = payloadOf(parsed);
            if (event.has("source")) {
                JsonNode schema = parsed.at("/schema/fields/0");
                return new Event(
                        event.path("before").isObject() ? columns(event.path("before"), schema) : null,
                        event.path("after").isObject() ? columns(event.path("after"), schema) : null);
            }
            Map<String, String> row = columns(event, parsed.path("schema"));
            boolean isOld = Set.of("delete", "update_preimage").contains(row.remove("_change_type"));
            row.keySet().removeAll(Set.of("_commit_version", "_commit_timestamp"));
            return isOld ? new Event(row, null) : new Event(null, row);
        }
    }

    private static JsonNode payloadOf(JsonNode record) {
        return record.has("payload") ? record.path("payload") : record;
    }

    private static Map<String, String> columns(JsonNode row, JsonNode connectSchema) {
        Map<String, JsonNode> scales = new HashMap<>();
        connectSchema
                .path("fields")
                .forEach(field -> scales.put(field.path("field").asString(), field.at("/parameters/scale")));
        Map<String, String> columns = new TreeMap<>();
        row.forEachEntry((name, value) -> {
            JsonNode scale = scales.get(name);
            if (!value.isNull()) {
                String text = scale == null || scale.isMissingNode()
                        ? value.asString()
                        : new BigDecimal(new BigInteger(Base64.getDecoder().decode(value.asString())), scale.asInt())
                                .toPlainString();
                columns.put(
                        name,
                        text.matches("-?\\d+\\.\\d+")
                                ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                                : text);
            }
        });
        return columns;
    }

    private static List<String> sorted(Collection<Map<String, String>> rows) {
        return rows.stream().map(row -> new TreeMap<>(row).toString()).sorted().toList();
    }
}

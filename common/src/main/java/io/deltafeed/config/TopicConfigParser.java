package io.deltafeed.config;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Reads a {@code topicConfig}, and refuses the settings that would break a promise. The broker judges the others. */
final class TopicConfigParser {
    /** Kafka's default is a day. Below this, a consumer's ordinary restart or backfill could outlast a tombstone. */
    private static final long MIN_TOMBSTONE_MILLIS = Duration.ofHours(1).toMillis();

    enum Holds {
        LINES,
        KEYED_ROWS,
        ROWS_WITHOUT_KEYS,
        /** Its catalog may yet give the table keys. The settings are read again once that is known. */
        ROWS_AWAITING_KEYS
    }

    private TopicConfigParser() {}

    /** A key without a value is left out, so that an override can take back a setting of the defaults. */
    static Map<String, String> parse(Setting topicConfig, Holds holds) {
        Map<String, String> settings = new HashMap<>();
        DottedProperties.in(topicConfig).forEach((name, setting) -> {
            if (setting.hasValue()) {
                String value = DottedProperties.valueOf(name, setting);
                harmOf(name, setting, value, holds).ifPresent(harm -> {
                    throw setting.error(harm);
                });
                settings.put(name, value);
            }
        });
        return settings;
    }

    private static Optional<String> harmOf(String name, Setting setting, String value, Holds holds) {
        return switch (name) {
            case "cleanup.policy" -> harmOfCleanup(value, holds);
            case "unclean.leader.election.enable" ->
                harmIf(
                        setting.flag(false),
                        "must be false: an unclean election loses records that the table's position counts as published");
            case "delete.retention.ms" ->
                harmIf(
                        holds == Holds.KEYED_ROWS && setting.number(0, Long.MAX_VALUE) < MIN_TOMBSTONE_MILLIS,
                        "must be at least " + MIN_TOMBSTONE_MILLIS
                                + ", an hour: a consumer that is further behind misses deletes, and keeps those rows");
            case "message.format.version" ->
                harmIf(value.matches("0\\.(8|9|10)\\b.*"), "must be at least 0.11: older formats have no transactions");
            case "max.decompressed.message.bytes" ->
                Optional.of("is a limit that deltafeed does not test records against, so one large record would fail"
                        + " the transactions of other tables too. Use max.message.bytes");
            default -> Optional.empty();
        };
    }

    private static Optional<String> harmOfCleanup(String policy, Holds holds) {
        boolean deletes = policy.equals("delete");
        boolean compacts = policy.equals("compact");
        return switch (holds) {
            case LINES -> harmIf(!deletes, "must be delete: compaction would keep only a table's last line");
            case KEYED_ROWS ->
                harmIf(
                        !compacts,
                        "must be compact for rows with keys: retention would delete rows that the table still has");
            case ROWS_WITHOUT_KEYS ->
                harmIf(
                        !deletes,
                        "must be delete for rows without keys: a compacted topic takes no record without a key");
            case ROWS_AWAITING_KEYS ->
                harmIf(!deletes && !compacts, "must be compact for rows with keys, and delete for rows without");
        };
    }

    private static Optional<String> harmIf(boolean isHarmful, String complaint) {
        return isHarmful ? Optional.of(complaint) : Optional.empty();
    }
}

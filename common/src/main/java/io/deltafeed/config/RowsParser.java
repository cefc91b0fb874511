package io.deltafeed.config;

import io.deltafeed.config.TopicConfigParser.Holds;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.schema.ColumnNames;
import java.util.List;
import java.util.Optional;

/** Reads a table's {@code publish.rows}. */
final class RowsParser {
    private RowsParser() {}

    /** The names of a table's topics, each checked against the other topics of the file. */
    record Topics(String rows, Optional<String> progress, Optional<String> rejects) {}

    static RowsConfig parse(Section rows, Topics topics, PublishParser.Table table, boolean hasRegistry) {
        List<String> keys = rows.get("keys").optional(Setting::columnNames).orElse(table.keys());
        PolicyParser.requireKeysKept(rows.get("keys"), keys, table.policy());
        List<String> columns = rows.get("columns").columnNames();
        for (String key : keys) {
            if (!columns.isEmpty() && !ColumnNames.isAmong(key, columns)) {
                throw rows.get("columns").error("must include the key column " + key);
            }
        }
        if (rows.get("tableInKey").flag(false) && ColumnNames.isAmong("_table", keys)) {
            throw rows.get("tableInKey")
                    .error("adds the field _table to each key, and a key column has that name already");
        }
        Holds holds = !keys.isEmpty()
                ? Holds.KEYED_ROWS
                : table.stage() == PublishParser.Stage.AWAITING_KEYS
                        ? Holds.ROWS_AWAITING_KEYS
                        : Holds.ROWS_WITHOUT_KEYS;
        UnchangedRows unchanged = rows.get("unchanged").choice(UnchangedRows.AUTO);
        if (unchanged == UnchangedRows.SKIP && holds == Holds.ROWS_WITHOUT_KEYS) {
            throw rows.get("unchanged")
                    .error("is skip, which needs keys to find each row's earlier values. Give " + table.name()
                            + " 'keys', or 'unchanged: auto'");
        }
        return new RowsConfig(
                topics.rows(),
                rows.get("partitions").integer(1, PublishParser.MAX_PARTITIONS, 1),
                TopicConfigParser.parse(rows.get("topicConfig"), holds),
                keys,
                columns,
                form(rows, hasRegistry),
                rows.get("duplicateKeys").choice(DuplicateKeys.STOP),
                unchanged,
                rows.get("heal").flag(true),
                topics.progress(),
                topics.rejects(),
                rows.get("maxRowsPerSecond").optional(limit -> limit.number(1, Long.MAX_VALUE)));
    }

    private static EventForm form(Section rows, boolean hasRegistry) {
        EventForm usual = EventForm.of(rows.get("format").choice(EventForm.Format.JSON));
        EventForm.TimestampForm timestamps = rows.get("timestamps").choice(usual.timestamps());
        if (usual.format() == EventForm.Format.AVRO && !hasRegistry) {
            throw rows.get("format")
                    .error("is avro, which needs a registry. Add 'schemaRegistry' with its 'url' at the top");
        } else if (usual.format() == EventForm.Format.JSON && timestamps != usual.timestamps()) {
            throw rows.get("timestamps")
                    .error("is for the formats connect-json and avro. In json a timestamp is always text");
        }
        return new EventForm(
                usual.format(),
                rows.get("envelope").choice(usual.envelope()),
                timestamps,
                rows.get("nested").choice(usual.nested()),
                nan(rows.get("nan"), usual),
                rows.get("tableInKey").flag(false));
    }

    /** YAML reads the word null as no value, so here a key without a value is a choice. */
    private static EventForm.Nan nan(Setting setting, EventForm usual) {
        EventForm.Nan nan = setting.choice(setting.isWritten() ? EventForm.Nan.NULL : usual.nan());
        return usual.format() == EventForm.Format.CONNECT_JSON ? nan : usual.nan();
    }
}

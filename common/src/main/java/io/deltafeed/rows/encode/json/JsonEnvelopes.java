package io.deltafeed.rows.encode.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.SourceFields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two envelopes as JSON.
 *
 * @param opening the text before an event, which is its schema for Kafka Connect
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record JsonEnvelopes(byte[] opening, String closing) {
    RowFormat.Envelope debezium(SourceFields source) {
        byte[] start = new JsonBytes().raw(opening).raw("{\"before\":").take();
        return (type, stamp) -> {
            String between = (type.hasBefore() ? "" : "null") + ",\"after\":" + (type.hasAfter() ? "" : "null");
            JsonBytes end = new JsonBytes().raw(",\"op\":").string(type.operation());
            end.raw(",\"ts_ms\":").number(stamp.readMillis()).raw(",\"source\":");
            List<@Nullable Object> values = source.values(type, stamp);
            for (int i = 0; i < values.size(); i++) {
                Object value = values.get(i);
                if (value != null) {
                    end.raw(i == 0 ? '{' : ',')
                            .string(SourceFields.ENTRIES.get(i).name())
                            .raw(':');
                    if (value instanceof Long number) {
                        end.number(number);
                    } else {
                        end.string(value.toString());
                    }
                }
            }
            return Frame.ofBothRows(
                    start,
                    between.getBytes(US_ASCII),
                    end.raw("}}").raw(closing).take());
        };
    }

    /** The feed's columns go into the row's own object, in the place of its closing brace. */
    RowFormat.Envelope flat(boolean hasColumns, ValueForm form) {
        return (type, stamp) -> {
            JsonBytes end = new JsonBytes().raw(hasColumns ? "," : "");
            end.raw("\"_change_type\":").string(type.flatText());
            end.raw(",\"_commit_version\":").number(stamp.version());
            form.timestamp(end.raw(",\"_commit_timestamp\":"), stamp.commitMillis() * 1000, true);
            return Frame.ofOneRow(opening, 1, end.raw('}').raw(closing).take());
        };
    }
}

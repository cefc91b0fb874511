package io.deltafeed.rows.encode;

import io.deltafeed.core.TableName;
import io.deltafeed.rows.plan.ChangeType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code source} of Debezium's envelope, for every format. Fields may only be added at its end. */
public record SourceFields(TableName table, boolean isKeyed) {
    /** A field, which is optional if some events, or those of an earlier release, lack it. */
    public record Entry(String name, boolean isText, boolean isOptional) {}

    public static final List<Entry> ENTRIES = List.of(
            new Entry("connector", true, false),
            new Entry("table", true, false),
            new Entry("version", false, false),
            new Entry("ts_ms", false, false),
            new Entry("change_type", true, true),
            new Entry("db", true, true),
            new Entry("schema", true, true),
            new Entry("collection", true, true),
            new Entry("snapshot", true, true));

    /** A string, a long or null for each of the entries. */
    public List<@Nullable Object> values(ChangeType type, Stamp stamp) {
        return Arrays.asList(
                "deltafeed",
                table.toString(),
                stamp.version(),
                stamp.commitMillis(),
                isKeyed || type == ChangeType.SNAPSHOT ? null : type.text(),
                table.share(),
                table.schema(),
                table.table(),
                stamp.snapshot().text());
    }
}

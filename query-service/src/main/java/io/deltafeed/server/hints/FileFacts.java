package io.deltafeed.server.hints;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileStats;
import io.deltafeed.core.Json;
import io.deltafeed.schema.Field;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** What one file's log entry says of its rows. Statistics are parsed only if asked for, and once. */
final class FileFacts {
    private final AddFile file;
    private final IdentityHashMap<Column, Values> columns = new IdentityHashMap<>(4);
    private @Nullable JsonNode stats;

    FileFacts(AddFile file) {
        this.file = file;
    }

    /**
     * A column's values in the file.
     *
     * @param range holds every value that is not null
     * @param nulls how many are null
     */
    record Values(@Nullable Range range, Match nulls) {}

    Values values(Column column) {
        return columns.computeIfAbsent(
                column, it -> it.field().source() == Field.Source.PARTITION_VALUES ? fromPartition(it) : fromStats(it));
    }

    long liveRowsAtLeast() {
        DeletionVector deleted = file.deletionVector();
        return Math.max(0, count(stats().path("numRecords")) - (deleted == null ? 0 : deleted.cardinality()));
    }

    private Values fromPartition(Column column) {
        Values unknown = new Values(null, Match.UNKNOWN);
        if (!file.partitionValues().containsKey(column.field().physicalName())) {
            return unknown;
        }
        try {
            String text = column.field().partitionValue(file.partitionValues());
            return text == null
                    ? new Values(null, Match.ALL)
                    : new Values(column.domain().ofPartition(text), Match.NONE);
        } catch (IllegalArgumentException unreadable) {
            return unknown;
        }
    }

    /** Statistics that still count deleted rows are bounds all the same, and "none" and "all" stay true. */
    private Values fromStats(Column column) {
        String name = column.field().physicalName();
        JsonNode min = stats().path("minValues").path(name);
        JsonNode max = stats().path("maxValues").path(name);
        long nullCount = count(stats().path("nullCount").path(name));
        boolean allNull = nullCount > 0 && nullCount == count(stats().path("numRecords"));
        return new Values(
                isScalar(min) && isScalar(max) ? column.domain().ofStats(min.asString(), max.asString()) : null,
                nullCount == 0 ? Match.NONE : allNull ? Match.ALL : Match.UNKNOWN);
    }

    private static boolean isScalar(JsonNode node) {
        return node.isValueNode() && !node.isNull();
    }

    /** -1 where it is not known. */
    private static long count(JsonNode node) {
        return node.isIntegralNumber() && node.canConvertToLong() ? Math.max(-1, node.longValue()) : -1;
    }

    private JsonNode stats() {
        if (stats == null) {
            FileStats written = file.stats();
            try {
                stats = written == null ? MissingNode.getInstance() : Json.MAPPER.readTree(written.json());
            } catch (JacksonException unreadable) {
                stats = MissingNode.getInstance();
            }
        }
        return stats;
    }
}

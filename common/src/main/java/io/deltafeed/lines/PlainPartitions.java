package io.deltafeed.lines;

import io.deltafeed.actions.Metadata;
import io.deltafeed.schema.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Partition values for clients that know nothing of the ways of Delta's writers: one for each partition column, under
 * that column's name and in the protocol's spelling. Spark's connector fails on an absent one, and Python's client
 * misreads or refuses another spelling.
 */
final class PlainPartitions {
    private volatile @Nullable Columns known;

    private record Columns(Metadata metadata, List<Field> fields) {}

    Map<String, @Nullable String> of(Map<String, @Nullable String> logged, Metadata metadata) {
        Map<String, @Nullable String> plain = null;
        for (Field column : columnsOf(metadata)) {
            String value = valueOf(column, logged);
            if (!logged.containsKey(column.name()) || !Objects.equals(value, logged.get(column.name()))) {
                plain = plain == null ? new LinkedHashMap<>(logged) : plain;
                plain.put(column.name(), value);
            }
        }
        return plain == null ? logged : plain;
    }

    private List<Field> columnsOf(Metadata metadata) {
        if (metadata.partitionColumns().isEmpty()) {
            return List.of();
        }
        Columns columns = known;
        if (columns == null || !metadata.equals(columns.metadata())) {
            columns = new Columns(
                    metadata,
                    metadata.schema().fields().stream()
                            .filter(field -> field.source() == Field.Source.PARTITION_VALUES)
                            .toList());
            known = columns;
        }
        return columns.fields();
    }

    /** What cannot be read is passed on as it is, for the client to judge. So is the protocol's other null. */
    private static @Nullable String valueOf(Field column, Map<String, @Nullable String> logged) {
        String text = logged.get(column.name());
        try {
            return "".equals(text) ? text : column.partitionValue(logged);
        } catch (IllegalArgumentException unreadable) {
            return text;
        }
    }
}

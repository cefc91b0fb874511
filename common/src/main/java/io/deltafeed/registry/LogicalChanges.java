package io.deltafeed.registry;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Finds what a registry's check of compatibility overlooks: that equal bytes would stand for another value. */
final class LogicalChanges {
    private LogicalChanges() {}

    /**
     * Describes the first such change. Each field is compared with the newest schema that has it: records from before a
     * field was dropped are still in the topic, and a change that the operator has registered stays accepted.
     */
    static Optional<String> between(List<Schema> newestFirst, Schema later) {
        return between(newestFirst.stream(), later, "");
    }

    private static Optional<String> between(Stream<Schema> newestFirst, Schema laterOrNull, String path) {
        List<Schema> earlier = newestFirst.map(LogicalChanges::withoutNull).toList();
        Schema later = withoutNull(laterOrNull);
        if (!earlier.isEmpty() && !meaning(earlier.get(0)).equals(meaning(later))) {
            return Optional.of("%s changes from %s to %s".formatted(path, describe(earlier.get(0)), describe(later)));
        }
        List<Schema> alike = earlier.stream()
                .filter(schema -> schema.getType() == later.getType())
                .toList();
        return switch (later.getType()) {
            case RECORD ->
                later.getFields().stream()
                        .flatMap(field -> between(
                                typesOf(field.name(), alike),
                                field.schema(),
                                path.isEmpty() ? field.name() : path + "." + field.name())
                                .stream())
                        .findFirst();
            case ARRAY -> between(alike.stream().map(Schema::getElementType), later.getElementType(), path);
            case MAP -> between(alike.stream().map(Schema::getValueType), later.getValueType(), path);
            default -> Optional.empty();
        };
    }

    private static Stream<Schema> typesOf(String field, List<Schema> records) {
        return records.stream()
                .flatMap(record -> Stream.ofNullable(record.getField(field)))
                .map(Schema.Field::schema);
    }

    private static Schema withoutNull(Schema schema) {
        return schema.isUnion()
                ? schema.getTypes().stream()
                        .filter(type -> !type.isNullable())
                        .findFirst()
                        .orElse(schema)
                : schema;
    }

    /** A decimal's precision does not count, since it leaves the bytes of each value as they are. */
    private static String meaning(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        return logical instanceof LogicalTypes.Decimal decimal
                ? "a decimal of scale " + decimal.getScale()
                : logical == null ? "" : logical.getName();
    }

    private static String describe(Schema schema) {
        return meaning(schema).isEmpty() ? schema.getType().getName() : meaning(schema);
    }
}

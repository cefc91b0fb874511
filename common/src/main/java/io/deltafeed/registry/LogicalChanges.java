package io.deltafeed.registry;

import java.util.Optional;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Finds what a registry's check of compatibility overlooks: that equal bytes would stand for another value. */
final class LogicalChanges {
    private LogicalChanges() {}

    /** Describes the first such change from one schema to the next. */
    static Optional<String> between(Schema earlier, Schema later) {
        return between(earlier, later, "");
    }

    private static Optional<String> between(Schema earlierOrNull, Schema laterOrNull, String path) {
        Schema earlier = withoutNull(earlierOrNull);
        Schema later = withoutNull(laterOrNull);
        if (!meaning(earlier).equals(meaning(later))) {
            return Optional.of("%s changes from %s to %s".formatted(path, describe(earlier), describe(later)));
        } else if (earlier.getType() != later.getType()) {
            return Optional.empty();
        }
        return switch (later.getType()) {
            case RECORD ->
                later.getFields().stream()
                        .filter(field -> earlier.getField(field.name()) != null)
                        .flatMap(field -> between(
                                earlier.getField(field.name()).schema(),
                                field.schema(),
                                path.isEmpty() ? field.name() : path + "." + field.name())
                                .stream())
                        .findFirst();
            case ARRAY -> between(earlier.getElementType(), later.getElementType(), path);
            case MAP -> between(earlier.getValueType(), later.getValueType(), path);
            default -> Optional.empty();
        };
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

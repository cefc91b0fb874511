package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Reads the formats {@code json} and {@code connect-json}. */
final class JsonDecoder implements EventDecoder {
    private static final String PAYLOAD = ",\"payload\":";

    /** A table's values and names have no limit but that of a record. */
    private static final ObjectReader ANY_VALUE = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .build()
            .readerFor(Object.class);

    /** Turns a value that is not null from Kafka Connect's spelling into the value that is meant. */
    private interface Meaning extends UnaryOperator<Object> {}

    /** The text of a record before its payload, with what the schema in it says. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Opening(byte[] text, Meaning meaning) {}

    private final boolean hasSchemas;

    /** Neighbouring records nearly always have the same schema, which is most of their text. */
    private volatile @Nullable Opening lastOpening;

    JsonDecoder(boolean hasSchemas) {
        this.hasSchemas = hasSchemas;
    }

    @Override
    @SuppressWarnings("unchecked") // JSON's objects have no other keys.
    public @Nullable Map<String, @Nullable Object> decode(byte[] value) {
        try {
            return (hasSchemas ? withSchema(value) : parse(value, 0, value.length)) instanceof Map<?, ?> fields
                    ? (Map<String, @Nullable Object>) fields
                    : null;
        } catch (JacksonException
                | IllegalArgumentException
                | ClassCastException
                | IndexOutOfBoundsException
                | DateTimeException notAnEvent) {
            return null;
        }
    }

    @Override
    public String describeKey(byte[] key) {
        Map<String, @Nullable Object> fields = hasSchemas ? decode(key) : null;
        return fields == null ? new String(key, UTF_8) : Json.MAPPER.writeValueAsString(fields);
    }

    private @Nullable Object withSchema(byte[] value) {
        Opening opening = lastOpening;
        if (opening == null || Arrays.mismatch(value, opening.text()) != opening.text().length) {
            int payload = new String(value, ISO_8859_1).indexOf(PAYLOAD);
            if (payload < 0) {
                return null;
            }
            opening = new Opening(
                    Arrays.copyOf(value, payload + PAYLOAD.length()),
                    meaningOf(Json.MAPPER.readTree(value).path("schema")));
            lastOpening = opening;
        }
        return meant(opening.meaning(), parse(value, opening.text().length, value.length - 1));
    }

    private static @Nullable Object parse(byte[] text, int start, int end) {
        return ANY_VALUE.readValue(text, start, end - start);
    }

    private static Meaning meaningOf(JsonNode schema) {
        String name = schema.path("name").asString("");
        if (name.equals("org.apache.kafka.connect.data.Decimal")) {
            int scale = schema.at("/parameters/scale").asInt(0);
            return value -> new BigDecimal(new BigInteger(Base64.getDecoder().decode((String) value)), scale);
        } else if (name.equals("org.apache.kafka.connect.data.Date")) {
            return value -> LocalDate.ofEpochDay(((Number) value).longValue());
        }
        return switch (schema.path("type").asString("")) {
            case "float" -> value -> ((Number) value).floatValue();
            case "struct" -> {
                Map<String, Meaning> fields = new HashMap<>();
                schema.path("fields")
                        .forEach(field -> fields.put(field.path("field").asString(""), meaningOf(field)));
                yield inObject(field -> fields.getOrDefault(field, value -> value));
            }
            case "array" -> inList(meaningOf(schema.path("items")));
            case "map" -> inMap(meaningOf(schema.path("keys")), meaningOf(schema.path("values")));
            default -> value -> value;
        };
    }

    @SuppressWarnings("unchecked") // JSON's objects have no other keys.
    private static Meaning inObject(Function<String, Meaning> meaningOf) {
        return object -> {
            ((Map<String, @Nullable Object>) object).replaceAll((name, value) -> meant(meaningOf.apply(name), value));
            return object;
        };
    }

    private static Meaning inList(Meaning item) {
        return list ->
                ((List<?>) list).stream().map(value -> meant(item, value)).toList();
    }

    private static Meaning inMap(Meaning key, Meaning item) {
        Meaning withTextKeys = inObject(name -> item);
        Meaning withOtherKeys = inList(entry -> Arrays.<@Nullable Object>asList(
                meant(key, ((List<?>) entry).get(0)), meant(item, ((List<?>) entry).get(1))));
        return map -> (map instanceof Map ? withTextKeys : withOtherKeys).apply(map);
    }

    private static @Nullable Object meant(Meaning meaning, @Nullable Object value) {
        return value == null ? null : meaning.apply(value);
    }
}

package io.deltafeed.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.variant.MetadataBuilder;
import org.apache.parquet.variant.Variant;
import org.apache.parquet.variant.VariantArrayBuilder;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantObjectBuilder;

/** Draws nested schemas, and values for them with many nulls and empty lists. */
final class RandomColumns {
    /** Every text and most numbers hold these digits, so a message that quotes a value can be recognized. */
    static final String MARK = "7777777";

    private static final long MARKED_NUMBER = Long.parseLong(MARK + "00");
    private static final int MAX_DEPTH = 3;
    private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'").withZone(ZoneOffset.UTC);
    private static final String SHREDDED_VARIANT = """
            group %s { required binary metadata; optional binary value; optional group typed_value {
              required group n { optional binary value; optional int64 typed_value; }
              required group t { optional binary value; optional int64 typed_value (TIME(MICROS,false)); } } }""";

    /** Adds a value to a group, and returns what an event shows for that value. */
    @FunctionalInterface
    interface Filler {
        Object add(Group parent, String name);
    }

    /**
     * @param stored in Parquet's schema language, without a repetition and with {@code %s} for the name
     * @param deltaType as in the JSON of a table's schema
     */
    record Column(String stored, Object deltaType, Filler filler) {}

    private final Random random;

    RandomColumns(Random random) {
        this.random = random;
    }

    Column row() {
        return struct(0, random.nextInt(2, 8));
    }

    private Column column(int depth) {
        return switch (random.nextInt(depth < MAX_DEPTH ? 9 : 4)) {
            case 4, 5 -> list(column(depth + 1));
            case 6 -> map(column(depth + 1));
            case 7 -> struct(depth, random.nextInt(1, 4));
            case 8 -> random.nextBoolean() ? plainVariant() : shreddedVariant();
            default -> scalar();
        };
    }

    private Column struct(int depth, int width) {
        Map<String, Column> fields = new LinkedHashMap<>();
        StringBuilder stored = new StringBuilder();
        List<Object> deltaFields = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            String name = "c" + i;
            Column field = withRepetition(column(depth + 1));
            fields.put(name, field);
            stored.append(field.stored().formatted(name));
            deltaFields.add(Map.of("name", name, "type", field.deltaType(), "nullable", true, "metadata", Map.of()));
        }
        return new Column(
                "group %s {" + stored + "}", Map.of("type", "struct", "fields", deltaFields), (parent, name) -> {
                    Group struct = parent.addGroup(name);
                    Map<String, Object> shown = new LinkedHashMap<>();
                    fields.forEach((fieldName, field) ->
                            shown.put(fieldName, field.filler().add(struct, fieldName)));
                    return shown;
                });
    }

    private Column list(Column item) {
        Column element = withRepetition(item);
        return new Column(
                "group %s (LIST) { repeated group list {" + element.stored().formatted("element") + "} }",
                Map.of("type", "array", "elementType", element.deltaType(), "containsNull", true),
                (parent, name) -> {
                    Group list = parent.addGroup(name);
                    List<Object> shown = new ArrayList<>();
                    for (int i = length(); i > 0; i--) {
                        shown.add(element.filler().add(list.addGroup("list"), "element"));
                    }
                    return shown;
                });
    }

    private Column map(Column item) {
        Column value = withRepetition(item);
        return new Column(
                "group %s (MAP) { repeated group key_value { required binary key (STRING);"
                        + value.stored().formatted("value") + "} }",
                Map.of("type", "map", "keyType", "string", "valueType", value.deltaType(), "valueContainsNull", true),
                (parent, name) -> {
                    Group map = parent.addGroup(name);
                    Map<String, Object> shown = new LinkedHashMap<>();
                    for (int i = length(); i > 0; i--) {
                        Group entry = map.addGroup("key_value").append("key", MARK + i);
                        shown.put(MARK + i, value.filler().add(entry, "value"));
                    }
                    return shown;
                });
    }

    private int length() {
        return random.nextInt(40) == 0 ? random.nextInt(20) : random.nextInt(3);
    }

    private Column withRepetition(Column column) {
        if (random.nextInt(4) == 0) {
            return new Column(" required " + column.stored(), column.deltaType(), column.filler());
        }
        int nullPercent = List.of(0, 2, 30, 30, 60, 97).get(random.nextInt(6));
        return new Column(
                " optional " + column.stored(),
                column.deltaType(),
                (parent, name) -> random.nextInt(100) < nullPercent
                        ? null
                        : column.filler().add(parent, name));
    }

    private Column scalar() {
        return switch (random.nextInt(13)) {
            case 0 -> scalar("boolean %s;", "boolean", random::nextBoolean, value -> value);
            case 1 -> scalar("int32 %s;", "integer", () -> (int) number(), value -> value);
            case 2 -> scalar("int64 %s;", "long", this::number, value -> value);
            case 3 -> scalar("float %s;", "float", () -> random.nextInt(-99, 99) / 4f, value -> value);
            case 4 -> scalar("double %s;", "double", () -> number() / 8.0, value -> value);
            case 5 -> scalar("int32 %s (DATE);", "date", () -> random.nextInt(-9999, 99_999), RandomColumns::date);
            case 6 -> scalar("int96 %s;", "timestamp", this::int96, RandomColumns::timestamp);
            case 7 ->
                scalar(
                        "int64 %s (DECIMAL(18,3));",
                        "decimal(20,5)",
                        () -> number() % 1_000_000_000_000_000_000L,
                        digits -> BigDecimal.valueOf(digits, 3).setScale(5).toPlainString());
            case 8 -> decimal("fixed_len_byte_array(15)", () -> bytes(15));
            case 9 -> decimal("binary", () -> bytes(random.nextInt(1, 16)));
            case 10 ->
                scalar(
                        "binary %s;",
                        "binary",
                        () -> bytes(random.nextInt(4)),
                        value -> Base64.getEncoder().encodeToString(value.getBytes()));
            default -> scalar("binary %s (STRING);", "string", this::text, Binary::toStringUsingUTF8);
        };
    }

    private static Column decimal(String physical, Supplier<Binary> draw) {
        return scalar(
                physical + " %s (DECIMAL(35,4));",
                "decimal(38,4)",
                draw,
                digits -> new BigDecimal(new BigInteger(digits.getBytes()), 4).toPlainString());
    }

    private static <T> Column scalar(String stored, String deltaType, Supplier<T> draw, Function<T, Object> show) {
        return new Column(stored, deltaType, (parent, name) -> {
            T value = draw.get();
            if (value instanceof Boolean flag) {
                parent.add(name, flag);
            } else if (value instanceof Integer number) {
                parent.add(name, number.intValue());
            } else if (value instanceof Long number) {
                parent.add(name, number.longValue());
            } else if (value instanceof Float number) {
                parent.add(name, number.floatValue());
            } else if (value instanceof Double number) {
                parent.add(name, number.doubleValue());
            } else {
                parent.add(name, (Binary) value);
            }
            return show.apply(value);
        });
    }

    private Column plainVariant() {
        return new Column(
                "group %s { required binary value; required binary metadata; }",
                "variant", (parent, name) -> {
                    long number = number();
                    VariantBuilder builder = new VariantBuilder();
                    VariantObjectBuilder object = builder.startObject();
                    object.appendKey("a");
                    VariantArrayBuilder array = object.startArray();
                    array.appendBinary(ByteBuffer.wrap(new byte[] {1, 2, 3}));
                    array.appendLong(number);
                    array.appendString(MARK);
                    object.endArray();
                    builder.endObject();
                    addVariant(parent, name, builder.build());
                    return "{\"a\":[\"AQID\"," + number + ",\"" + MARK + "\"]}";
                });
    }

    private Column shreddedVariant() {
        return new Column(SHREDDED_VARIANT, "variant", (parent, name) -> {
            MetadataBuilder keys = new MetadataBuilder();
            List.of("a", "n", "t").forEach(keys::getOrInsert);
            VariantBuilder builder = new VariantBuilder(keys);
            if (random.nextInt(3) == 0) {
                builder.appendString(MARK);
                addVariant(parent, name, builder.build());
                return "\"" + MARK + "\"";
            }
            VariantObjectBuilder unshredded = builder.startObject();
            unshredded.appendKey("a");
            unshredded.appendString(MARK);
            builder.endObject();
            Group typed = addVariant(parent, name, builder.build()).addGroup("typed_value");
            long number = number();
            typed.addGroup("n").append("typed_value", number);
            typed.addGroup("t").append("typed_value", Long.parseLong(MARK));
            return "{\"a\":\"" + MARK + "\",\"n\":" + number + ",\"t\":\"00:00:07.777777\"}";
        });
    }

    private static Group addVariant(Group parent, String name, Variant variant) {
        return parent.addGroup(name)
                .append("value", copy(variant.getValueBuffer()))
                .append("metadata", copy(variant.getMetadataBuffer()));
    }

    private static Binary copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return Binary.fromConstantByteArray(bytes);
    }

    /** Mostly near each other, so that dictionaries and differences are small, and sometimes of any width. */
    private long number() {
        return random.nextInt(8) == 0 ? random.nextLong() >> random.nextInt(64) : MARKED_NUMBER + random.nextInt(9);
    }

    private Binary text() {
        return Binary.fromString(MARK + "é\"x".repeat(random.nextInt(30) == 0 ? 100 : random.nextInt(3)));
    }

    private Binary bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return Binary.fromConstantByteArray(bytes);
    }

    private Binary int96() {
        return new NanoTime(JULIAN_DAY_OF_EPOCH + random.nextInt(-9999, 99_999), random.nextInt(1 << 30) * 1000L)
                .toBinary();
    }

    private static String timestamp(Binary int96) {
        NanoTime time = NanoTime.fromBinary(int96);
        long seconds = (time.getJulianDay() - JULIAN_DAY_OF_EPOCH) * 86_400L;
        return TIMESTAMP.format(Instant.ofEpochSecond(seconds, time.getTimeOfDayNanos()));
    }

    private static String date(int epochDay) {
        return LocalDate.ofEpochDay(epochDay).toString();
    }
}

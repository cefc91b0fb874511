package io.deltafeed.registry;

import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Shows Avro keys and values as JSON, for people. Thread-safe. */
public final class AvroText {
    private final SchemaRegistry registry;
    private final GenericData data = new GenericData();
    private final Map<Integer, Optional<Schema>> schemas = new ConcurrentHashMap<>();

    public AvroText(SchemaRegistry registry) {
        this.registry = registry;
        Stream.of(
                        new Conversions.DecimalConversion(),
                        new TimeConversions.DateConversion(),
                        new TimeConversions.TimestampMillisConversion(),
                        new TimeConversions.TimestampMicrosConversion(),
                        new TimeConversions.LocalTimestampMillisConversion(),
                        new TimeConversions.LocalTimestampMicrosConversion())
                .forEach(data::addLogicalTypeConversion);
    }

    /** Empty unless the bytes are in the wire format. Dates, times, decimals and binary values become strings. */
    public Optional<String> toJson(byte[] framed) {
        OptionalInt id = WireFormat.schemaId(framed);
        if (id.isEmpty()) {
            return Optional.empty();
        }
        Schema schema = schemas.computeIfAbsent(
                        id.getAsInt(), absent -> registry.schemaOf(absent).map(new Schema.Parser()::parse))
                .orElseThrow(() -> ErrorCode.SCHEMA_REFUSED.error(
                        "A record has the schema id " + id.getAsInt() + ", which the registry does not know."));
        try {
            Object value = new GenericDatumReader<>(schema, schema, data).read(null, WireFormat.decoder(framed));
            return Optional.of(JsonMapper.shared().writeValueAsString(plain(value)));
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException e) {
            throw ErrorCode.SCHEMA_REFUSED.error(
                    "A record does not fit the schema that the registry has for its id, " + id.getAsInt() + ".");
        }
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof GenericRecord record) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            record.getSchema().getFields().forEach(field -> members.put(field.name(), plain(record.get(field.pos()))));
            return members;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            map.forEach((key, entry) -> members.put(String.valueOf(key), plain(entry)));
            return members;
        } else if (value instanceof List<?> items) {
            return items.stream().map(AvroText::plain).toList();
        } else if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof CharSequence text ? text.toString() : value;
    }
}

package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.registry.WireFormat;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro, and gives the table's side its schema ids without registering anything. A key's schema is looked up, since
 * its id is part of the key. A value's schema gets a negative id, which no registry gives.
 */
final class AvroDecoder implements EventDecoder, SchemaIds {
    private final SchemaRegistry registry;
    private final String topic;
    private final AtomicInteger lastOwnId = new AtomicInteger();
    private final Map<Integer, Optional<Schema>> schemas = new ConcurrentHashMap<>();

    AvroDecoder(SchemaRegistry registry, String topic) {
        this.registry = registry;
        this.topic = topic;
    }

    @Override
    public int idOf(Role role, String schema) {
        if (role == Role.KEY) {
            String subject = SchemaRegistry.subjectOf(topic, role);
            return registry.find(subject, schema)
                    .orElseThrow(() -> ErrorCode.SCHEMA_REFUSED.error("The subject " + subject
                            + " does not have the schema of the table's keys, so they cannot be found in the topic."));
        }
        int id = lastOwnId.decrementAndGet();
        schemas.put(id, Optional.of(new Schema.Parser().parse(schema)));
        return id;
    }

    @Override
    public Optional<String> schemaOf(int id) {
        return id < 0 ? Optional.empty() : registry.schemaOf(id);
    }

    @Override
    public @Nullable Map<String, @Nullable Object> decode(byte[] value) {
        OptionalInt id = WireFormat.schemaId(value);
        try {
            Optional<Schema> schema = id.isEmpty()
                    ? Optional.empty()
                    : schemas.computeIfAbsent(
                            id.getAsInt(), absent -> schemaOf(absent).map(new Schema.Parser()::parse));
            BinaryDecoder in = schema.isEmpty() ? null : WireFormat.decoder(value);
            return in == null ? null : fields(schema.get(), in);
        } catch (IOException
                | AvroRuntimeException
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | UnsupportedOperationException notAnEvent) {
            return null;
        }
    }

    @Override
    public String describeKey(byte[] key) {
        Map<String, @Nullable Object> fields = decode(key);
        return fields == null ? new String(key, UTF_8) : Json.MAPPER.writeValueAsString(fields);
    }

    /** A column whose name Avro does not allow has that name as its field's documentation. */
    private static Map<String, @Nullable Object> fields(Schema record, BinaryDecoder in) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (Schema.Field field : record.getFields()) {
            fields.put(requireNonNullElse(field.doc(), field.name()), read(field.schema(), in));
        }
        return fields;
    }

    private static @Nullable Object read(Schema schema, BinaryDecoder in) throws IOException {
        LogicalType logical = schema.getLogicalType();
        return switch (schema.getType()) {
            case NULL -> null;
            case UNION -> read(schema.getTypes().get(in.readIndex()), in);
            case BOOLEAN -> in.readBoolean();
            case INT ->
                logical instanceof LogicalTypes.Date ? LocalDate.ofEpochDay(in.readInt()) : (Object) in.readInt();
            case LONG -> in.readLong();
            case FLOAT -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case STRING -> new String(bytes(in), UTF_8);
            case BYTES ->
                logical instanceof LogicalTypes.Decimal decimal
                        ? new BigDecimal(new BigInteger(bytes(in)), decimal.getScale())
                        : bytes(in);
            case RECORD ->
                schema.getName().equals("MapEntry")
                        ? new ArrayList<>(fields(schema, in).values())
                        : fields(schema, in);
            case ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                for (long left = in.readArrayStart(); left > 0; left = left == 1 ? in.arrayNext() : left - 1) {
                    items.add(read(schema.getElementType(), in));
                }
                yield items;
            }
            case MAP -> {
                Map<String, @Nullable Object> entries = new LinkedHashMap<>();
                for (long left = in.readMapStart(); left > 0; left = left == 1 ? in.mapNext() : left - 1) {
                    entries.put(new String(bytes(in), UTF_8), read(schema.getValueType(), in));
                }
                yield entries;
            }
            case ENUM, FIXED -> throw new IOException("no event has such a type");
        };
    }

    /** Avro's own method would allocate whatever length a damaged record claims. */
    private static byte[] bytes(BinaryDecoder in) throws IOException {
        long length = in.readLong();
        if (length < 0 || length > in.inputStream().available()) {
            throw new EOFException();
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }
}

package io.deltafeed.kernel;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import io.deltafeed.core.Json;
import io.deltafeed.parquet.ParquetFile;
import io.deltafeed.parquet.RecordReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.Locale;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The {@code add.stats_parsed} of a checkpoint file, as the JSON that {@code add.stats} would hold. Its
 * many columns are opened only when a row is asked for, and most checkpoints have the JSON for every row.
 */
final class ParsedStats {
    private static final String ADD = "add";
    private static final String COLUMN = "stats_parsed";
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 3, 9, true)
            .toFormatter(Locale.ROOT);

    private final ParquetFile file;
    private final MessageType wanted;
    private final GroupRecordConverter records;
    private @Nullable RecordReader rows;

    ParsedStats(ParquetFile file) {
        GroupType add = file.schema().getType(ADD).asGroupType();
        this.file = file;
        this.wanted = new MessageType(file.schema().getName(), add.withNewFields(add.getType(COLUMN)));
        this.records = new GroupRecordConverter(wanted);
    }

    static boolean isIn(MessageType stored) {
        return stored.containsField(ADD)
                && stored.getType(ADD) instanceof GroupType add
                && add.containsField(COLUMN)
                && !add.getType(COLUMN).isPrimitive();
    }

    /** Rows must increase from call to call, and each must be an add. */
    @Nullable
    String json(long row) {
        if (rows == null) {
            rows = new RecordReader(file, wanted, records.getRootConverter(), LogLimits.PAGES);
        }
        try {
            rows.read(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Group add = records.getCurrentRecord().getGroup(0, 0);
        return add.getFieldRepetitionCount(0) == 0 ? null : Json.MAPPER.writeValueAsString(object(add.getGroup(0, 0)));
    }

    private static ObjectNode object(Group group) {
        ObjectNode object = Json.MAPPER.createObjectNode();
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            Type type = group.getType().getType(field);
            if (group.getFieldRepetitionCount(field) == 1) {
                Object value = type.isPrimitive()
                        ? scalar(group, field, type.asPrimitiveType())
                        : object(group.getGroup(field, 0));
                if (value != null) {
                    object.putPOJO(type.getName(), value);
                }
            }
        }
        return object;
    }

    /** Null for a value that JSON statistics leave out. */
    private static @Nullable Object scalar(Group group, int field, PrimitiveType type) {
        Object value = switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, 0);
            case INT32 -> (long) group.getInteger(field, 0);
            case INT64 -> group.getLong(field, 0);
            case FLOAT -> group.getFloat(field, 0);
            case DOUBLE -> group.getDouble(field, 0);
            case INT96 -> NanoTime.fromBinary(group.getInt96(field, 0));
            case BINARY, FIXED_LEN_BYTE_ARRAY -> group.getBinary(field, 0).getBytes();
        };
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (meaning instanceof StringLogicalTypeAnnotation) {
            return group.getString(field, 0);
        } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            BigInteger unscaled =
                    value instanceof byte[] bytes ? new BigInteger(bytes) : BigInteger.valueOf((Long) value);
            return new BigDecimal(unscaled, decimal.getScale());
        } else if (meaning instanceof DateLogicalTypeAnnotation) {
            return LocalDate.ofEpochDay((Long) value).toString();
        } else if (meaning instanceof TimestampLogicalTypeAnnotation timestamp) {
            LocalDateTime time = EPOCH.plus(
                    (Long) value, ChronoUnit.valueOf(timestamp.getUnit().name()));
            return TIMESTAMP.format(time) + (timestamp.isAdjustedToUTC() ? "Z" : "");
        } else if (value instanceof NanoTime time) {
            LocalDateTime day = EPOCH.with(JulianFields.JULIAN_DAY, time.getJulianDay());
            return TIMESTAMP.format(day.plusNanos(time.getTimeOfDayNanos())) + "Z";
        }
        boolean isFinite = value instanceof Number number && Double.isFinite(number.doubleValue());
        return isFinite || value instanceof Boolean ? value : null;
    }
}

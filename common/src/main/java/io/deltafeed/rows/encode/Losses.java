package io.deltafeed.rows.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Words;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stops at a value that a format would lose: NaN where it has none, and what tells one key from another. Thread-safe. */
public final class Losses {
    /** Tests a value that is not null. */
    @FunctionalInterface
    private interface Test {
        boolean isLost(Vector vector, int index);
    }

    private record Check(int column, Test test, ErrorCode code, String message) {}

    private final List<Check> stops = new ArrayList<>();

    /** The checks that cost one row, and no more, where the sink can reject it. */
    private final List<Check> rejects = new ArrayList<>();

    private final RowShape shape;
    private final EventForm form;

    public Losses(RowShape shape, RowOptions options) {
        this.shape = shape;
        this.form = options.form();
        // Packed rows are written by Kafka's JsonConverter, which has no spelling for an infinity either.
        Test isLost = options.isPacked() ? Losses::isNotFinite : Losses::isNan;
        String lost = options.isPacked() ? "NaN or an infinity" : "NaN";
        Map<Scalar, Test> nan = Map.of(Scalar.FLOAT, isLost, Scalar.DOUBLE, isLost);
        boolean lacksNan = form.format() == EventForm.Format.CONNECT_JSON;
        if (lacksNan && form.nan() == EventForm.Nan.STOP) {
            add(
                    options.rejectAboveBytes().isPresent() ? rejects : stops,
                    shape.row(),
                    nan,
                    false,
                    ErrorCode.FORMAT_CANNOT_CARRY,
                    "The column '%s' holds " + lost + ", which connect-json cannot carry.");
        }
        if (options.duplicateKeys() == DuplicateKeys.STOP) {
            addOfKeys(
                    Map.of(Scalar.STRING, Losses::isMalformed),
                    true,
                    "text that is not UTF-8, which events cannot carry");
            if (lacksNan) {
                addOfKeys(nan, false, lost + ", which connect-json makes null");
            }
            if (form.timestamps() == EventForm.TimestampForm.MILLIS) {
                addOfKeys(
                        Map.of(Scalar.TIMESTAMP, Losses::hasMicros, Scalar.TIMESTAMP_NTZ, Losses::hasMicros),
                        false,
                        "microseconds, which 'timestamps: millis' cuts off");
            }
        }
    }

    /** Takes a batch's columns as they were read, before any is hashed. */
    public void requireNone(Vector.Structs columns, int[] rows) {
        for (Check check : stops) {
            Vector vector = columns.field(check.column());
            for (int row : rows) {
                if (isLost(check.test(), vector, row)) {
                    throw check.code().error(check.message());
                }
            }
        }
    }

    /** Why the format cannot carry a row that {@link #requireNone} has let pass. Null if it can. */
    @Nullable
    String lossIn(Vector.Structs columns, int row) {
        for (Check check : rejects) {
            if (isLost(check.test(), columns.field(check.column()), row)) {
                return check.message();
            }
        }
        return null;
    }

    /** The other key may be in any version, so the first key that loses something is the only chance to stop. */
    private void addOfKeys(Map<Scalar, Test> tests, boolean alsoAsText, String what) {
        add(
                stops,
                shape.key(),
                tests,
                alsoAsText,
                ErrorCode.DUPLICATE_KEY,
                "The key column '%s' holds " + what + ". So different keys can become one.");
    }

    /** @param alsoAsText whether it is also lost in a value's JSON text, which is what a hash is made of */
    private void add(
            List<Check> checks,
            Struct fields,
            Map<Scalar, Test> tests,
            boolean alsoAsText,
            ErrorCode code,
            String message) {
        for (Field field : fields.fields()) {
            boolean isText = field.hashed() || (field.type().isNested() && form.nested() == EventForm.Nested.JSON);
            Test test = isText && !alsoAsText ? null : within(field.type(), tests, alsoAsText);
            if (test != null) {
                checks.add(new Check(shape.columns().indexOf(field), test, code, message.formatted(field.name())));
            }
        }
    }

    /** Null if the type holds none of the scalars that are tested. */
    private static @Nullable Test within(ColumnType type, Map<Scalar, Test> tests, boolean alsoHashed) {
        if (type instanceof Struct struct) {
            return IntStream.range(0, struct.fields().size())
                    .filter(i -> alsoHashed || !struct.fields().get(i).hashed())
                    .mapToObj(i -> inField(i, within(struct.fields().get(i).type(), tests, alsoHashed)))
                    .filter(Objects::nonNull)
                    .reduce((one, other) -> (vector, index) -> one.isLost(vector, index) || other.isLost(vector, index))
                    .orElse(null);
        } else if (type instanceof ColumnType.ArrayOf array) {
            return inItems(within(array.element(), tests, alsoHashed));
        } else if (type instanceof ColumnType.MapOf map) {
            return inItems(within(map.entry(), tests, alsoHashed));
        }
        return type instanceof Scalar scalar ? tests.get(scalar) : null;
    }

    private static @Nullable Test inField(int position, @Nullable Test test) {
        return test == null ? null : (vector, index) -> isLost(test, ((Vector.Structs) vector).field(position), index);
    }

    private static @Nullable Test inItems(@Nullable Test test) {
        return test == null
                ? null
                : (vector, index) -> {
                    Vector.Lists lists = (Vector.Lists) vector;
                    return IntStream.range(0, lists.count(index))
                            .anyMatch(i -> isLost(test, lists.items(), lists.start(index) + i));
                };
    }

    private static boolean isLost(Test test, Vector vector, int index) {
        return !vector.isNull(index) && test.isLost(vector, index);
    }

    private static boolean isNan(Vector vector, int index) {
        return Double.isNaN(((Vector.Doubles) vector).get(index));
    }

    private static boolean isNotFinite(Vector vector, int index) {
        return !Double.isFinite(((Vector.Doubles) vector).get(index));
    }

    private static boolean hasMicros(Vector vector, int index) {
        return ((Vector.Longs) vector).get(index) % 1000 != 0;
    }

    private static boolean isMalformed(Vector vector, int index) {
        Vector.Bytes text = (Vector.Bytes) vector;
        if (Words.isAscii(text.array(index), text.start(index), text.length(index))) {
            return false;
        }
        byte[] stored = text.copy(index);
        return !Arrays.equals(new String(stored, UTF_8).getBytes(UTF_8), stored);
    }
}

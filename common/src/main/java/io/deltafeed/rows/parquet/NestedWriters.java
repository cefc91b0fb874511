package io.deltafeed.rows.parquet;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.json.PartitionValues;
import io.deltafeed.rows.json.ValueForm;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.ColumnType.Unknown;
import io.deltafeed.schema.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Matches the table's schema with a file's once, into a tree of writers that assembles each row from its columns. */
final class NestedWriters {
    private final ScalarWriters scalars;
    private final ValueForm form;
    private final Function<Field, @Nullable String> partitionValues;

    NestedWriters(ScalarWriters scalars, ValueForm form, Function<Field, @Nullable String> partitionValues) {
        this.scalars = scalars;
        this.form = form;
        this.partitionValues = partitionValues;
    }

    /** The fields of a group that is not null. All the text between two stored values is one constant. */
    ValueWriter row(Struct struct, Node group) {
        List<Node> stored = group.children();
        List<byte[]> texts = new ArrayList<>();
        List<ValueWriter> values = new ArrayList<>();
        JsonBytes text = new JsonBytes().raw('{');
        String separator = "";
        for (Field field : struct.fields()) {
            text.raw(separator).string(field.name()).raw(':');
            separator = ",";
            Node node = field.source() == Field.Source.DATA_FILE ? find(field, stored) : null;
            if (field.source() == Field.Source.PARTITION_VALUES) {
                text.raw(PartitionValues.json(field.type(), partitionValues.apply(field), form));
            } else if (node == null) {
                text.nullValue();
            } else {
                texts.add(text.take());
                values.add(field(field.type(), node));
            }
        }
        byte[][] before = texts.toArray(byte[][]::new);
        ValueWriter[] writers = values.toArray(ValueWriter[]::new);
        byte[] end = text.raw('}').take();
        return out -> {
            for (int i = 0; i < writers.length; i++) {
                writers[i].write(out.raw(before[i]));
            }
            out.raw(end);
        };
    }

    private static @Nullable Node find(Field field, List<Node> stored) {
        Integer id = field.id();
        if (id == null || stored.stream().allMatch(node -> node.type().getId() == null)) {
            return field.placeAmong(stored, node -> node.type().getName());
        }
        return stored.stream()
                .filter(node ->
                        node.type().getId() != null && node.type().getId().intValue() == id)
                .findFirst()
                .orElse(null);
    }

    /** A field that repeats without a list around it is an older way to write a list. */
    private ValueWriter field(ColumnType type, Node node) {
        if (!node.repeats()) {
            return value(type, node);
        }
        if (!(type instanceof ArrayOf array)) {
            throw node.isNot(type);
        }
        return items(array, node, node);
    }

    private ValueWriter value(ColumnType type, Node node) {
        if (type instanceof Unknown unknown) {
            throw ErrorCode.UNKNOWN_READER_FEATURE.error(
                    "The column %s has the type %s, which row events cannot carry. Leave it out with rows.columns."
                            .formatted(String.join(".", node.path()), unknown.name()));
        }
        if (type == Scalar.VOID) {
            return passing(node, JsonBytes::nullValue);
        }
        if (node.type().isPrimitive()) {
            return scalars.of(type, node);
        }
        int mark = node.mark();
        ValueWriter present = group(type, node);
        // A struct may have none of the fields wanted, and still be null or not.
        ValueWriter tracked = node.mark() == mark ? passing(node, present) : present;
        Leaves leaves = node.openedSince(mark);
        return out -> {
            if (leaves.passIfAbsent(node)) {
                out.nullValue();
            } else {
                tracked.write(out);
            }
        };
    }

    private static ValueWriter passing(Node node, ValueWriter constant) {
        Column column = node.open();
        return out -> {
            column.skipValue(node.repetition());
            constant.write(out);
        };
    }

    private ValueWriter group(ColumnType type, Node node) {
        if (type instanceof Struct struct) {
            return row(struct, node);
        }
        if (type == Scalar.VARIANT) {
            return VariantWriter.of(node);
        }
        List<Node> children = node.children();
        if (children.size() == 1 && children.get(0).repeats()) {
            Node repeated = children.get(0);
            if (type instanceof ArrayOf array) {
                return items(array, repeated, element(node, repeated));
            }
            if (type instanceof MapOf map && repeated.children().size() == 2) {
                return entries(map, repeated);
            }
        }
        throw node.isNot(type);
    }

    /** Parquet's rules for the lists of older writers, in which the repeated node is itself the element. */
    private static Node element(Node list, Node repeated) {
        String name = repeated.type().getName();
        List<Node> children = repeated.children();
        boolean wraps = children.size() == 1
                && !children.get(0).repeats()
                && !name.equals("array")
                && !name.equals(list.type().getName() + "_tuple");
        return wraps ? children.get(0) : repeated;
    }

    private ValueWriter items(ArrayOf array, Node repeated, Node element) {
        int mark = repeated.mark();
        ValueWriter item = value(array.element(), element);
        Leaves leaves = repeated.openedSince(mark);
        return out -> {
            out.raw('[');
            if (!leaves.passIfAbsent(repeated)) {
                item.write(out);
                while (leaves.continues(repeated)) {
                    item.write(out.raw(','));
                }
            }
            out.raw(']');
        };
    }

    /** Entries are sorted by their text, so that equal maps are equal bytes whatever order they were stored in. */
    private ValueWriter entries(MapOf map, Node repeated) {
        int mark = repeated.mark();
        ValueWriter key = field(map.key(), repeated.children().get(0));
        ValueWriter value = field(map.value(), repeated.children().get(1));
        Leaves leaves = repeated.openedSince(mark);
        boolean asObject = map.key() == Scalar.STRING;
        return out -> {
            List<byte[]> entries = new ArrayList<>();
            for (boolean more = !leaves.passIfAbsent(repeated); more; more = leaves.continues(repeated)) {
                int start = out.size();
                key.write(out.raw(asObject ? "" : "["));
                value.write(out.raw(asObject ? ':' : ','));
                entries.add(out.raw(asObject ? "" : "]").cut(start));
            }
            entries.sort(Arrays::compareUnsigned);
            out.raw(asObject ? '{' : '[');
            for (int i = 0; i < entries.size(); i++) {
                out.raw(i == 0 ? "" : ",").raw(entries.get(i));
            }
            out.raw(asObject ? '}' : ']');
        };
    }
}

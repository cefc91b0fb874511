package io.deltafeed.rows.read;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.parquet.LeafBatch;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.parquet.Node;
import io.deltafeed.parquet.Projection;
import io.deltafeed.rows.plan.FilePart;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.ColumnType.Unknown;
import io.deltafeed.schema.Field;
import io.deltafeed.vector.Constants;
import io.deltafeed.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Matches the table's schema with a file's once, into a tree of readers. */
final class NestedReaders {
    private static final VectorReader NULLS = (batch, size, memory) -> {
        memory.reserve(size);
        return new Vector.Nulls(size);
    };

    /** Reads a group, once it is known where that is null. */
    @FunctionalInterface
    private interface GroupReader {
        Vector read(LeafBatch batch, int size, boolean @Nullable [] nulls, Memory memory);
    }

    private final Projection projection;
    private final ScalarReaders scalars;
    private final FilePart part;

    NestedReaders(Projection projection, Calendars calendars, FilePart part) {
        this.projection = projection;
        this.scalars = new ScalarReaders(projection, calendars);
        this.part = part;
    }

    /** Gives {@link Vector.Structs}. A column that the file lacks is null. */
    VectorReader row(List<Field> columns, Node root) {
        return neverNull(struct(columns, root));
    }

    private GroupReader struct(List<Field> fields, Node group) {
        List<Node> stored = group.children();
        return structOf(fields.stream()
                .map(field -> switch (field.source()) {
                    case DATA_FILE -> stored(field, stored);
                    case PARTITION_VALUES -> constant(field, part.file().partitionValue(field));
                    case CONSTANT -> constant(field, field.physicalName());
                    case ROW_ID -> new RowIdReader(stored(field, stored), part.baseRowId());
                    case NOWHERE -> NULLS;
                })
                .toList());
    }

    private VectorReader stored(Field field, List<Node> siblings) {
        Node node = find(field, siblings);
        return node == null ? NULLS : field(field.type(), node);
    }

    private static VectorReader constant(Field column, @Nullable String text) {
        if (text == null) {
            return NULLS;
        }
        IntFunction<Vector> vectors = Constants.of(column.type(), text);
        return (batch, size, memory) -> {
            memory.reserve((long) VectorReader.BYTES_PER_INDEX * size);
            return vectors.apply(size);
        };
    }

    private static GroupReader structOf(List<VectorReader> readers) {
        return (batch, size, nulls, memory) -> {
            Vector[] vectors = new Vector[readers.size()];
            Arrays.setAll(vectors, i -> readers.get(i).read(batch, size, memory));
            return new Vector.Structs(nulls, vectors);
        };
    }

    private static @Nullable Node find(Field field, List<Node> stored) {
        Integer id = field.id();
        if (id == null || stored.stream().allMatch(node -> node.type().getId() == null)) {
            try {
                return field.placeAmong(stored, node -> node.type().getName());
            } catch (IllegalArgumentException ambiguous) {
                throw new MalformedFileException(String.valueOf(ambiguous.getMessage()));
            }
        }
        return stored.stream()
                .filter(node ->
                        node.type().getId() != null && node.type().getId().intValue() == id)
                .findFirst()
                .orElse(null);
    }

    /** A field that repeats without a list around it is an older way to write a list. */
    private VectorReader field(ColumnType type, Node node) {
        if (!node.repeats()) {
            return value(type, node);
        }
        if (!(type instanceof ArrayOf array)) {
            throw VectorReader.mismatch(node, type);
        }
        return neverNull(lists(node, () -> value(array.element(), node)));
    }

    private VectorReader value(ColumnType type, Node node) {
        if (type instanceof Unknown unknown) {
            throw ErrorCode.UNKNOWN_READER_FEATURE.error(
                    "The column %s has the type %s, which events cannot carry. Leave it out with rows.columns."
                            .formatted(node.name(), unknown.name()));
        } else if (type == Scalar.VOID) {
            return NULLS;
        } else if (node.type().isPrimitive()) {
            return scalars.of(type, node);
        } else if (type == Scalar.VARIANT) {
            return VariantReaders.of(node, projection);
        }
        int firstLeaf = projection.size();
        GroupReader group = group(type, node);
        requireLeafSince(firstLeaf, node);
        return (batch, size, memory) -> {
            memory.reserve(size);
            return group.read(batch, size, Levels.nulls(batch.leaves().get(firstLeaf), node, size), memory);
        };
    }

    private GroupReader group(ColumnType type, Node node) {
        if (type instanceof Struct struct) {
            return struct(struct.fields(), node);
        }
        List<Node> children = node.children();
        if (children.size() == 1 && children.get(0).repeats()) {
            Node repeated = children.get(0);
            List<Node> inItem = repeated.children();
            if (type instanceof ArrayOf array) {
                return lists(repeated, () -> value(array.element(), element(node, repeated)));
            } else if (type instanceof MapOf map && inItem.size() == 2) {
                return lists(
                        repeated,
                        () -> neverNull(
                                structOf(List.of(field(map.key(), inItem.get(0)), field(map.value(), inItem.get(1))))));
            }
        }
        throw VectorReader.mismatch(node, type);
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

    private GroupReader lists(Node repeated, Supplier<VectorReader> openItems) {
        int firstLeaf = projection.size();
        VectorReader items = openItems.get();
        requireLeafSince(firstLeaf, repeated);
        return (batch, size, nulls, memory) -> {
            memory.reserve((long) VectorReader.BYTES_PER_INDEX * size);
            int[] starts = new int[size];
            int[] counts = new int[size];
            int itemCount = Levels.findLists(batch.leaves().get(firstLeaf), repeated, starts, counts);
            return new Vector.Lists(nulls, starts, counts, items.read(batch, itemCount, memory));
        };
    }

    /** A group may have none of its stored fields wanted, and still be null or not. Only a leaf's levels tell which. */
    private void requireLeafSince(int firstLeaf, Node group) {
        if (projection.size() == firstLeaf) {
            projection.add(group.firstLeaf());
        }
    }

    private static VectorReader neverNull(GroupReader group) {
        return (batch, size, memory) -> group.read(batch, size, null, memory);
    }
}

package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;

/** Feeds the records below one node to parquet-java's converters, with which other libraries assemble them. */
public final class RecordFeed {
    /** A place among one leaf's entries. */
    private static final class Cursor {
        final int leaf;

        @SuppressWarnings("NullAway.Init") // Each batch sets it before it is used.
        Entries entries;

        int entry;

        Cursor(int leaf) {
            this.leaf = leaf;
        }

        int requireEntry() {
            return Objects.checkIndex(entry, entries.size());
        }
    }

    private final Node root;
    private final Projection projection;
    private final List<Cursor> cursors = new ArrayList<>();
    private final Runnable record;

    /** Adds every leaf below the node to the projection. */
    public RecordFeed(Node root, GroupConverter converter, Projection projection) {
        this.root = root;
        this.projection = projection;
        this.record = group(root, converter);
    }

    public void begin(LeafBatch batch) {
        for (Cursor cursor : cursors) {
            cursor.entries = batch.leaves().get(cursor.leaf);
            cursor.entry = 0;
        }
    }

    /** Feeds the next record, unless that is null or lies in something that is. Returns whether it did. */
    public boolean next() {
        if (!cursors.isEmpty() && passIfAbsent(root, cursors)) {
            return false;
        }
        record.run();
        return true;
    }

    private Runnable group(Node node, GroupConverter converter) {
        List<Node> children = node.children();
        List<Runnable> fields = new ArrayList<>();
        for (int i = 0; i < children.size(); i++) {
            // A variant's values refer to its metadata, wherever the file puts that.
            boolean first = children.get(i).type().getName().equals("metadata");
            fields.add(first ? 0 : fields.size(), field(children.get(i), converter.getConverter(i)));
        }
        Runnable[] inOrder = fields.toArray(Runnable[]::new);
        return () -> {
            converter.start();
            for (Runnable field : inOrder) {
                field.run();
            }
            converter.end();
        };
    }

    private Runnable field(Node node, Converter converter) {
        int mark = cursors.size();
        Runnable one = node.type().isPrimitive()
                ? primitive(node, converter.asPrimitiveConverter())
                : group(node, converter.asGroupConverter());
        List<Cursor> below = List.copyOf(cursors.subList(mark, cursors.size()));
        if (below.isEmpty()) {
            return () -> {};
        }
        Cursor first = below.get(0);
        boolean repeats = node.repeats();
        return () -> {
            for (boolean more = !passIfAbsent(node, below); more; more = repeats && continues(node, first)) {
                one.run();
            }
        };
    }

    private Runnable primitive(Node node, PrimitiveConverter converter) {
        ObjIntConsumer<Values> add = switch (node.physical()) {
            case BOOLEAN -> (values, i) -> converter.addBoolean(values.numbers[i] != 0);
            case INT32 -> (values, i) -> converter.addInt((int) values.numbers[i]);
            case INT64 -> (values, i) -> converter.addLong(values.numbers[i]);
            case FLOAT -> (values, i) -> converter.addFloat(Float.intBitsToFloat((int) values.numbers[i]));
            case DOUBLE -> (values, i) -> converter.addDouble(Double.longBitsToDouble(values.numbers[i]));
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                (values, i) -> converter.addBinary(Binary.fromConstantByteArray(
                        Arrays.copyOfRange(values.arrays[i], values.starts[i], values.starts[i] + values.lengths[i])));
        };
        Cursor cursor = new Cursor(projection.add(node));
        cursors.add(cursor);
        return () -> {
            if (!cursor.entries.hasValue(cursor.requireEntry())) {
                throw new IllegalArgumentException("the column " + node.name() + " has an impossible level");
            }
            add.accept(cursor.entries.values(), cursor.entry++);
        };
    }

    /** The leaves below a node agree on everything above them, so the first speaks for all. */
    private static boolean passIfAbsent(Node node, List<Cursor> below) {
        Cursor first = below.get(0);
        if (first.entries.definition(first.requireEntry()) >= node.definition()) {
            return false;
        }
        for (int i = 0; i < below.size(); i++) {
            below.get(i).entry++;
        }
        return true;
    }

    private static boolean continues(Node repeated, Cursor first) {
        return first.entry < first.entries.size() && first.entries.repetition(first.entry) == repeated.repetition();
    }
}

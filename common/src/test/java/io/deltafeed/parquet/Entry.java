package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.Type.Repetition;

/**
 * What a leaf column stores at one place.
 *
 * @param value a boxed primitive, a {@link Binary}, or null
 */
record Entry(int repetition, int definition, Object value) {
    /** What a row puts into a leaf. */
    static List<Entry> of(Group row, Node leaf) {
        List<Entry> entries = new ArrayList<>();
        collect(row, leaf.path(), new Entry(0, 0, null), 0, entries);
        return entries;
    }

    static List<Node> leavesOf(Node node) {
        return node.type().isPrimitive()
                ? List.of(node)
                : node.children().stream()
                        .flatMap(child -> leavesOf(child).stream())
                        .toList();
    }

    private static void collect(Group group, List<String> path, Entry above, int listsAbove, List<Entry> into) {
        int field = group.getType().getFieldIndex(path.get(0));
        var type = group.getType().getType(field);
        var repetition = type.getRepetition();
        int lists = listsAbove + (repetition == Repetition.REPEATED ? 1 : 0);
        int definition = above.definition() + (repetition == Repetition.REQUIRED ? 0 : 1);
        if (group.getFieldRepetitionCount(field) == 0) {
            into.add(above);
        }
        for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
            Entry entry = new Entry(
                    i == 0 ? above.repetition() : lists,
                    definition,
                    type.isPrimitive() ? value(group, field, i) : null);
            if (type.isPrimitive()) {
                into.add(entry);
            } else {
                collect(group.getGroup(field, i), path.subList(1, path.size()), entry, lists, into);
            }
        }
    }

    private static Object value(Group group, int field, int index) {
        return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.getBoolean(field, index);
            case INT32 -> group.getInteger(field, index);
            case INT64 -> group.getLong(field, index);
            case FLOAT -> group.getFloat(field, index);
            case DOUBLE -> group.getDouble(field, index);
            case INT96 -> group.getInt96(field, index);
            case BINARY, FIXED_LEN_BYTE_ARRAY -> group.getBinary(field, index);
        };
    }
}

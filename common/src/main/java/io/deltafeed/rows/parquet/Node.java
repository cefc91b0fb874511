package io.deltafeed.rows.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * A place in a file's schema, from which columns are opened.
 *
 * @param definition the definition level of an entry in which this node is not null
 * @param repetition the number of lists around it, itself included if it repeats
 * @param opened every column opened in the file so far
 */
record Node(Type type, List<String> path, int definition, int repetition, FileBytes file, List<Column> opened) {

    static Node root(MessageType schema, FileBytes file, List<Column> opened) {
        return new Node(schema, List.of(), 0, 0, file, opened);
    }

    boolean repeats() {
        return type.isRepetition(Type.Repetition.REPEATED);
    }

    List<Node> children() {
        List<Node> children = new ArrayList<>();
        for (Type child :
                type.isPrimitive() ? List.<Type>of() : type.asGroupType().getFields()) {
            children.add(new Node(
                    child,
                    Stream.concat(path.stream(), Stream.of(child.getName())).toList(),
                    definition + (child.isRepetition(Type.Repetition.REQUIRED) ? 0 : 1),
                    repetition + (child.isRepetition(Type.Repetition.REPEATED) ? 1 : 0),
                    file,
                    opened));
        }
        return children;
    }

    /** Opens this leaf, or the first one below. */
    Column open() {
        if (!type.isPrimitive()) {
            return children().get(0).open();
        }
        var descriptor =
                new ColumnDescriptor(path.toArray(String[]::new), type.asPrimitiveType(), repetition, definition);
        Column column = new Column(file, descriptor);
        opened.add(column);
        return column;
    }

    /** A mark for {@link #openedSince}. */
    int mark() {
        return opened.size();
    }

    Leaves openedSince(int mark) {
        return new Leaves(opened.subList(mark, opened.size()));
    }

    IllegalArgumentException isNot(Object wanted) {
        String stored = type.isPrimitive() ? type.toString() : "a group of other fields";
        return new IllegalArgumentException("it stores %s as %s, where the table's schema has %s"
                .formatted(String.join(".", path), stored, wanted));
    }
}

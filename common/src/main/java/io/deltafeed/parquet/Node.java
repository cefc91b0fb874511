package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * A place in a file's schema.
 *
 * @param definition the definition level of an entry in which this node is not null
 * @param repetition the number of lists around it, itself included if it repeats
 */
public record Node(Type type, List<String> path, int definition, int repetition) {
    public static Node root(MessageType schema) {
        return new Node(schema, List.of(), 0, 0);
    }

    /** With dots between the names of its path. */
    public String name() {
        return String.join(".", path);
    }

    public boolean repeats() {
        return type.isRepetition(Type.Repetition.REPEATED);
    }

    /** Only of a leaf. */
    public PrimitiveTypeName physical() {
        return type.asPrimitiveType().getPrimitiveTypeName();
    }

    public List<Node> children() {
        List<Node> children = new ArrayList<>();
        for (Type child :
                type.isPrimitive() ? List.<Type>of() : type.asGroupType().getFields()) {
            List<String> childPath = new ArrayList<>(path);
            childPath.add(child.getName());
            children.add(new Node(
                    child,
                    childPath,
                    definition + (child.isRepetition(Type.Repetition.REQUIRED) ? 0 : 1),
                    repetition + (child.isRepetition(Type.Repetition.REPEATED) ? 1 : 0)));
        }
        return children;
    }

    /** This leaf, or the first one below. */
    public Node firstLeaf() {
        return type.isPrimitive() ? this : children().get(0).firstLeaf();
    }
}

package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.List;

/** The leaf columns to read from a file. A leaf's index here is that of its entries in each {@link LeafBatch}. */
public final class Projection {
    private final List<Node> leaves = new ArrayList<>();

    /** Returns its index. */
    public int add(Node leaf) {
        leaves.add(leaf);
        return leaves.size() - 1;
    }

    /** The index that the next leaf will get. */
    public int size() {
        return leaves.size();
    }

    List<Node> leaves() {
        return leaves;
    }
}

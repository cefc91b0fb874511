package io.deltafeed.rows.read;

import io.deltafeed.parquet.Entries;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.parquet.Node;
import org.jspecify.annotations.Nullable;

/** What a leaf's levels say about a node on its path. */
final class Levels {
    private Levels() {}

    /** At which of its indexes the node is null; or null if it is at none. */
    static boolean @Nullable [] nulls(Entries leaf, Node node, int size) {
        if (!leaf.mayLackValues()) {
            VectorReader.requireSize(node, leaf.size(), size);
            return null;
        }
        boolean[] nulls = new boolean[size];
        int index = 0;
        for (int entry = 0; entry < leaf.size(); entry++) {
            if (leaf.repetition(entry) <= node.repetition()) {
                if (index < size) {
                    nulls[index] = leaf.definition(entry) < node.definition();
                }
                index++;
            }
        }
        VectorReader.requireSize(node, index, size);
        return nulls;
    }

    /** Fills in where each list of a repeated node starts and how long it is. Returns how many indexes the node has. */
    static int findLists(Entries leaf, Node repeated, int[] starts, int[] counts) {
        if (leaf.size() > 0 && leaf.repetition(0) >= repeated.repetition()) {
            throw new MalformedFileException("an item of " + repeated.name() + " is in no list");
        }
        int list = -1;
        int items = 0;
        for (int entry = 0; entry < leaf.size(); entry++) {
            int repetition = leaf.repetition(entry);
            if (repetition < repeated.repetition() && ++list < starts.length) {
                starts[list] = items;
            }
            if (repetition <= repeated.repetition() && list < starts.length) {
                counts[list] += leaf.definition(entry) >= repeated.definition() ? 1 : 0;
                items++;
            }
        }
        VectorReader.requireSize(repeated, list + 1, starts.length);
        return items;
    }
}

package io.deltafeed.rows.parquet;

import java.util.List;

/** The open columns below a group. They agree on everything above them, so the first speaks for all. */
final class Leaves {
    private final Column first;
    private final Column[] all;

    Leaves(List<Column> columns) {
        this.first = columns.get(0);
        this.all = columns.toArray(Column[]::new);
    }

    /** If the node is null or has no items here, passes the one entry that says so in each column. */
    boolean passIfAbsent(Node node) {
        if (first.definition() >= node.definition()) {
            return false;
        }
        for (Column column : all) {
            column.advance();
        }
        return true;
    }

    /** After an item of a repeated node: whether another follows. */
    boolean continues(Node repeated) {
        return first.repetition() == repeated.repetition();
    }
}

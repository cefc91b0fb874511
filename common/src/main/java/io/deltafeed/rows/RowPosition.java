package io.deltafeed.rows;

/**
 * A place among one version's events. Cursors store this as JSON, so the component names are part of their format.
 *
 * @param byKey whether the events come in the order of their keys, not of their files
 * @param group how many keys, or files, are done
 * @param offset how many events of the next key, or rows of the next file, are done
 */
public record RowPosition(boolean byKey, long group, long offset) {
    public static final RowPosition START = new RowPosition(false, 0, 0);

    public RowPosition {
        if (group < 0 || offset < 0) {
            throw new IllegalArgumentException("a position is not negative");
        }
    }

    /** The rows of a repeated key are ordered by their text, so only there does a position rest on the columns. */
    public boolean dependsOnColumns() {
        return byKey && offset > 0;
    }
}

package io.deltafeed.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A place among one version's events. Cursors store this as JSON, so the component names are part of their format.
 *
 * @param byKey whether the events come in the order of their keys, not of their files
 * @param group how many keys, or files, are done
 * @param offset how many events of the next key, or rows of the next file, are done
 * @param pass which of the two passes over the keys is under way. It is null among files, and where a release that made
 *     a single pass has left a version half done.
 * @param unchanged the setting under which a version's keys were begun. It is null for {@link UnchangedRows#AUTO}.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RowPosition(
        boolean byKey,
        long group,
        long offset,
        @Nullable Pass pass,
        @Nullable UnchangedRows unchanged) {
    public static final RowPosition START = new RowPosition(false, 0, 0);

    public RowPosition {
        if (group < 0 || offset < 0) {
            throw new IllegalArgumentException("a position is not negative");
        }
        unchanged = byKey && unchanged != UnchangedRows.AUTO ? unchanged : null;
    }

    public RowPosition(boolean byKey, long group, long offset) {
        this(byKey, group, offset, null, null);
    }

    /** A version's deletes come first, since a consumer may take an old key and a new one for the same. */
    public enum Pass {
        DELETES,
        REST
    }

    /** The rows of a repeated key are ordered by their text, so only there does a position rest on the columns. */
    public boolean dependsOnColumns() {
        return byKey && offset > 0;
    }
}

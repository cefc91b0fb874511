package io.deltafeed.catalog;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;

/** Tells an operator where a table was looked for. The reader's own messages leave that out, since recipients see them. */
public final class Whereabouts {
    private Whereabouts() {}

    /** The failure as it is, unless the table's log was not found. */
    public static DeltafeedException addTo(DeltafeedException failure, DeltaTable table) {
        return failure.code() == ErrorCode.TABLE_NOT_FOUND && table.wasAbsent()
                ? failure.withRemedy(of(table))
                : failure;
    }

    /** A sentence, only for a table whose log {@linkplain DeltaTable#wasAbsent was absent}. */
    public static String of(DeltaTable table) {
        return "The location that was tried is " + table.files().root() + ".";
    }
}

package io.deltafeed.core;

/** A shared table's name, as the configuration spells it. */
public record TableName(String share, String schema, String table) {
    /** {@code share.schema.table}: unambiguous, since only a share's name may hold a dot. */
    @Override
    public String toString() {
        return share + "." + schema + "." + table;
    }
}

package io.deltafeed.publisher.table;

/** Whether a consumer that applies a topic's events gets the table, or why not. Cursors store these names. */
public enum Coverage {
    WHOLE(false, ""),
    LATE_START(false, "The rows started after the table had data"),
    SKIPPED(false, "A move has skipped versions"),
    REPEATED(false, "A move has sent rows again, and without keys a consumer has them twice"),
    CURSOR_LOST(false, "The topic has earlier events, and no cursor says how far they went"),
    REPLACED(false, "The topic also has the rows of the table that this one has replaced"),
    SETTINGS_CHANGED(false, "The keys, the format or the partitions have changed since the older rows were sent"),
    ROWS_REJECTED(false, "Some rows could not be sent, and the rejects topic points at them"),
    HISTORY_MISSING(true, "The topic lacks the rows from before the table's earliest changes"),
    POLICY_CHANGED(true, "The policy has changed since the older rows were sent"),
    COLUMNS_CHANGED(true, "The setting rows.columns has changed since the older rows were sent"),
    KEYS_CHANGED(true, "The setting rows.tableInKey has changed since the older rows were sent"),
    SCHEMA_CHANGED(true, "A column has been renamed, dropped or given another type since the older rows were sent");

    private final boolean isHealable;
    private final String cause;

    Coverage(boolean isHealable, String cause) {
        this.isHealable = isHealable;
        this.cause = cause;
    }

    /** Whether it is only a side effect. Healing never undoes a start or a move that the operator chose. */
    public boolean isHealable() {
        return isHealable;
    }

    public String cause() {
        return cause;
    }

    /** Only a snapshot makes a topic whole again, so the first cause stays, unless the later one calls for healing. */
    public Coverage after(Coverage event) {
        return this == WHOLE || (event.isHealable && !isHealable) ? event : this;
    }
}

package io.deltafeed.publisher.table;

/** Whether a keyed topic has the latest event of each of the table's rows, and no other. Cursors store these names. */
public enum Coverage {
    WHOLE(""),
    LATE_START("its rows started after the table had data"),
    SKIPPED("a move has skipped versions"),
    SETTINGS_CHANGED("its keys, format or partitions have changed since the older rows were sent"),
    POLICY_CHANGED("its policy has changed, and the rows that were sent before are still there as they were");

    private final String cause;

    Coverage(String cause) {
        this.cause = cause;
    }

    public String cause() {
        return cause;
    }

    /** Only a snapshot makes a topic whole again, so the first cause stays. */
    public Coverage after(Coverage event) {
        return this == WHOLE ? event : this;
    }
}

package io.deltafeed.runtime;

/** What kind of work a table has. Each has its own share of threads, so a small commit never waits behind the others. */
public enum Workload {
    SMALL,
    BACKLOG,
    /** Work that thousands of tables may have at once, such as their start, or a poll after a long quiet. */
    ROUTINE
}

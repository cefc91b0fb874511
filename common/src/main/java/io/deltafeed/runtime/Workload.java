package io.deltafeed.runtime;

/** How much a table has to do. Each has its own share of threads, so a small commit never waits behind a backlog. */
public enum Workload {
    SMALL,
    BACKLOG
}

package io.deltafeed.connect;

import java.util.List;

/** What a task shows over JMX, beside Connect's own metrics. */
public interface TaskMetricsMXBean {
    int getTables();

    int getStoppedTables();

    /** The code, the cause and the remedy of each stop. */
    List<String> getStops();

    int getRetryingTables();

    /** The transient fault of each table that is being tried again. */
    List<String> getFaults();

    int getDiscoveryNotices();

    /** Why tables may be missing: a listing that fails, or a table that is left out. */
    List<String> getNotices();

    /** What all deltafeed tasks of the worker share. */
    long getMemoryBudgetBytes();
}

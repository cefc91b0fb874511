package io.deltafeed.server.http;

/** The time for which a request holds what it was given. */
public interface Lifetime {
    /** Runs when the request ends, however it does; at once if it has. */
    void atEnd(Runnable ending);
}

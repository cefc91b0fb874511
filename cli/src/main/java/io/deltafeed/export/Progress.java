package io.deltafeed.export;

import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;

/** Says now and then how far long work has got. It writes whole lines, which suit a terminal and a job's log alike. */
final class Progress {
    static final Duration FIRST_AFTER = Duration.ofSeconds(3);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final Consumer<String> notes;

    private final boolean eventsAreSeen;
    private long dueNanos;
    private long events;

    /** @param eventsAreSeen whether a person sees them come, and so needs a note only while there are none */
    Progress(Consumer<String> notes, boolean eventsAreSeen, long nowNanos) {
        this.notes = notes;

        this.eventsAreSeen = eventsAreSeen;
        this.dueNanos = nowNanos + FIRST_AFTER.toNanos();
    }

    void add(long newEvents, long version, long lastVersion, long nowNanos) {
        events += newEvents;
        if (version > lastVersion || (eventsAreSeen && newEvents > 0)) {
            dueNanos = nowNanos + FIRST_AFTER.toNanos();
        } else if (nowNanos - dueNanos >= 0) {
            notes.accept(String.format(
                    Locale.ROOT, "Reading version %d of %d; %,d events so far.", version, lastVersion, events));
            dueNanos = nowNanos + INTERVAL.toNanos();
        }
    }
}

package io.deltafeed.log;

import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogFolder.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread's next questions about a log share a listing. Starting a table asks a dozen, and each would otherwise be
 * a call to storage. The answers are then those of one moment, which is not before this began.
 */
final class Moment {
    private static final ThreadLocal<Moment> OF_THREAD = new ThreadLocal<>();

    /** A longer listing is not kept, since it is better pulled as it is needed. */
    private static final int MAX_ENTRIES = 300;

    private final LogFolder folder;
    private long listedFrom = Long.MAX_VALUE;
    private List<Entry> entries = List.of();

    private Moment(LogFolder folder) {
        this.folder = folder;
    }

    static <T> T of(LogFolder folder, Supplier<T> questions) {
        return new Moment(folder).during(questions);
    }

    /** For work on another thread. It starts with the listing of this thread's moment, if there is one. */
    static Moment continued(LogFolder folder) {
        Moment next = new Moment(folder);
        Moment present = current(folder);
        if (present != null) {
            next.listedFrom = present.listedFrom;
            next.entries = present.entries;
        }
        return next;
    }

    <T> T during(Supplier<T> questions) {
        Moment outer = OF_THREAD.get();
        OF_THREAD.set(this);
        try {
            return questions.get();
        } finally {
            OF_THREAD.set(outer);
        }
    }

    /** Null unless this thread is within a moment of that folder. */
    static @Nullable Moment current(LogFolder folder) {
        Moment moment = OF_THREAD.get();
        return moment != null && moment.folder.equals(folder) ? moment : null;
    }

    Sequence<Entry> from(long version) {
        return (Math.max(0, version) >= listedFrom ? Sequence.of(entries) : listAndKeep(Math.max(0, version)))
                .filter(entry -> entry.version() >= version);
    }

    /** A listing with a gap is not kept, since a gap may come from a race that the next listing rules out. */
    private Sequence<Entry> listAndKeep(long version) {
        Sequence<Entry> listing = folder.listAnew(version);
        List<Entry> listed = new ArrayList<>();
        for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
            listed.add(entry);
            if (listed.size() > MAX_ENTRIES
                    || entry.commit() == null
                    || entry.version() != version + listed.size() - 1) {
                listedFrom = Long.MAX_VALUE;
                return listing.after(listed);
            }
        }
        listing.close();
        listedFrom = listed.isEmpty() ? Long.MAX_VALUE : version;
        entries = listed;
        return Sequence.of(listed);
    }
}

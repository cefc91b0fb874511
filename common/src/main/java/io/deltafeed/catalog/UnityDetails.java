package io.deltafeed.catalog;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.CatalogName;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Asks for what the listings of one schema leave out, table by table, and keeps each answer until its table changes.
 * Answers outlast a listing that fails, so a large schema gets through a rate limit in several turns. Thread-safe.
 */
final class UnityDetails {
    private static final int CALLS_AT_ONCE = 8;

    /** Databricks does not promise that a new constraint changes a table's time, so old answers take turns too. */
    private static final Duration TRUSTED_FOR = Duration.ofHours(1);

    private static final int RECHECKS_PER_LISTING = 20;

    /** This many transient faults are the catalog's, and fail the listing. Fewer hold up only their own tables. */
    private static final int FAULTS_OF_AN_OUTAGE = 8;

    /** It has either an entry or the reason why the table may not be read. */
    private record Answer(UnityTable.Revision revision, Instant time, Optional<TableEntry> entry, String refusal) {}

    private final CatalogName schema;
    private final Function<CatalogName, TableEntry> find;
    private final InstantSource clock;

    private final Map<String, Answer> answers = new ConcurrentHashMap<>();

    UnityDetails(CatalogName schema, Function<CatalogName, TableEntry> find, InstantSource clock) {
        this.schema = schema;
        this.find = find;
        this.clock = clock;
    }

    /** Forgets the tables that have left the schema. */
    void keepOnly(Set<String> names) {
        answers.keySet().retainAll(names);
    }

    /** Adds the tables that a listing has described only in part to those that it has settled. */
    Listing complete(
            Collection<TableEntry> whole, Map<String, String> refused, Map<String, UnityTable.Revision> partial) {
        Map<String, DeltafeedException> faults = askAbout(dueAmong(partial), partial);
        List<TableEntry> tables = new ArrayList<>(whole);
        Map<String, String> allRefused = new HashMap<>(refused);
        Map<String, String> unknown = new HashMap<>();
        partial.forEach((name, revision) -> {
            Answer answer = answers.get(name);
            DeltafeedException fault = faults.get(name);
            // Through a fault a table keeps its earlier answer, but a new table under the same name does not.
            if (answer != null && answer.revision().id().equals(revision.id())) {
                answer.entry().ifPresentOrElse(tables::add, () -> allRefused.put(name, answer.refusal()));
            } else if (fault != null) {
                unknown.put(name, fault.getMessage());
            }
        });
        return new Listing(tables, allRefused, unknown);
    }

    /** Every new or changed table, and the longest unasked of those that are refused or whose answers are old. */
    private List<String> dueAmong(Map<String, UnityTable.Revision> listed) {
        Instant old = clock.instant().minus(TRUSTED_FOR);
        List<String> changed = new ArrayList<>();
        Map<String, Instant> doubted = new HashMap<>();
        listed.forEach((name, revision) -> {
            Answer answer = answers.get(name);
            if (answer == null || !answer.revision().equals(revision)) {
                changed.add(name);
            } else if (answer.entry().isEmpty() || answer.time().isBefore(old)) {
                doubted.put(name, answer.time());
            }
        });
        return Stream.concat(
                        changed.stream(),
                        doubted.keySet().stream()
                                .sorted(Comparator.comparing(doubted::get))
                                .limit(RECHECKS_PER_LISTING))
                .toList();
    }

    /** Returns the transient faults, by table. */
    private Map<String, DeltafeedException> askAbout(List<String> names, Map<String, UnityTable.Revision> listed) {
        Map<String, DeltafeedException> faults = new ConcurrentHashMap<>();
        List<Future<?>> calls = new ArrayList<>();
        ExecutorService threads = Threads.pool("catalog-details", CALLS_AT_ONCE);
        try {
            for (String name : names) {
                calls.add(threads.submit(() -> {
                    if (faults.size() < FAULTS_OF_AN_OUTAGE) {
                        ask(name, requireNonNull(listed.get(name))).ifPresent(fault -> faults.put(name, fault));
                    }
                }));
            }
            calls.forEach(Threads::join);
        } finally {
            threads.shutdownNow();
        }
        if (faults.size() >= FAULTS_OF_AN_OUTAGE) {
            throw faults.values().iterator().next();
        }
        return faults;
    }

    /** Returns a transient fault, and keeps any other outcome. */
    private Optional<DeltafeedException> ask(String name, UnityTable.Revision revision) {
        try {
            answers.put(name, new Answer(revision, clock.instant(), Optional.of(find.apply(schema.child(name))), ""));
        } catch (DeltafeedException e) {
            if (e.isPassing()) {
                return Optional.of(e);
            } else if (e.code() == ErrorCode.TABLE_NOT_FOUND) {
                // It has been dropped since it was listed.
                answers.remove(name);
            } else {
                answers.put(name, new Answer(revision, clock.instant(), Optional.empty(), e.getMessage()));
            }
        }
        return Optional.empty();
    }
}

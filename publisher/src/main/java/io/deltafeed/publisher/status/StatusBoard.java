package io.deltafeed.publisher.status;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.log.DeltaTable;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this process knows first hand: a tracker for the lines and the rows that it owns. Thread-safe. */
public final class StatusBoard {
    private static final Logger LOG = LoggerFactory.getLogger(StatusBoard.class);

    private final String processId = UUID.randomUUID().toString();
    private final Clock clock;
    private final PublisherMetrics metrics;
    private final Map<FeedStatus.Id, Tracker> trackers = new ConcurrentHashMap<>();
    private final Map<FeedStatus.Id, Report> lastWords = new ConcurrentHashMap<>();
    private final Map<FeedStatus.Id, RecentRate> rates = new ConcurrentHashMap<>();

    /** One outage would otherwise fill the log with a line for each table and attempt. */
    private final Set<String> recentFaults = Collections.newSetFromMap(Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(1))
            .<String, Boolean>build()
            .asMap());

    public StatusBoard(Clock clock, PublisherMetrics metrics) {
        this.clock = clock;
        this.metrics = metrics;
    }

    /** A new tracker, in the place of any earlier one for the same table and part. */
    public Tracker track(String table, Part part, DeltaTable deltaLog) {
        Tracker tracker = new Tracker(this, new FeedStatus.Id(table, part), deltaLog);
        trackers.put(tracker.id(), tracker);
        return tracker;
    }

    public void forget(Tracker tracker) {
        tracker.released();
        trackers.remove(tracker.id(), tracker);
    }

    /** Gives a report for all the lines and rows that this process owns now. */
    public Map<FeedStatus.Id, Report> reports() {
        Map<FeedStatus.Id, Report> reports = new HashMap<>();
        Map<String, Optional<Problem>> silenceByStore = new HashMap<>();
        trackers.forEach((id, tracker) -> {
            Report report = tracker.report();
            if (report != null) {
                DeltaTable log = tracker.deltaLog();
                Optional<Problem> silence = silenceByStore.computeIfAbsent(
                        log.lane().store(), store -> log.dataFiles().silence().map(Problem::of));
                reports.put(id, report.hinderedBy(silence.orElse(null)));
            }
        });
        return reports;
    }

    /** The last report of each part that this process has let go. Whoever has stored one removes it from this map. */
    public Map<FeedStatus.Id, Report> lastWords() {
        return lastWords;
    }

    public String processId() {
        return processId;
    }

    void leave(FeedStatus.Id id, Report last) {
        lastWords.put(id, last);
    }

    void committed(FeedStatus.Id id, long records) {
        metrics.tables().committed(id, records);
        addToRate(id, records);
    }

    /** Counts records for the page's chart, whichever process has written them. */
    void addToRate(FeedStatus.Id id, long records) {
        rates.computeIfAbsent(id, absent -> new RecentRate()).add(records, nowMillis());
    }

    /** As {@link RecentRate#perSecond}; but empty for a quiet table, which keeps the page of a large lake small. */
    List<Double> rates(FeedStatus.Id id) {
        RecentRate rate = rates.get(id);
        List<Double> perSecond = rate == null ? List.of() : rate.perSecond(nowMillis());
        return perSecond.stream().anyMatch(each -> each > 0) ? perSecond : List.of();
    }

    void retrying(FeedStatus.Id id, Problem fault) {
        if (!recentFaults.contains(fault.message()) && recentFaults.add(fault.message())) {
            LOG.warn("{} is retrying ({}): {}", id, fault.code(), fault.message());
        }
    }

    long nowMillis() {
        return clock.millis();
    }

    PublisherMetrics metrics() {
        return metrics;
    }
}

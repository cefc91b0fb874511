package io.deltafeed.publisher.status;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The trackers of one process. Thread-safe. */
public final class StatusBoard {
    private static final Logger LOG = LoggerFactory.getLogger(StatusBoard.class);
    private static final Comparator<FeedStatus> BY_TABLE =
            Comparator.comparing(FeedStatus::table).thenComparing(FeedStatus::part);

    private final Clock clock;
    private final Stop.Sink stops;
    private final PublisherMetrics metrics;
    private final Map<FeedStatus.Id, Tracker> trackers = new ConcurrentHashMap<>();
    /** One outage would otherwise fill the log with a line for each table and attempt. */
    private final Set<String> recentFaults = Collections.newSetFromMap(Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(1))
            .<String, Boolean>build()
            .asMap());

    public StatusBoard(Clock clock, Stop.Sink stops, PublisherMetrics metrics) {
        this.clock = clock;
        this.stops = stops;
        this.metrics = metrics;
    }

    /** A new tracker, in the place of any earlier one for the same table and part. */
    public Tracker track(String table, Part part, String topic) {
        Tracker tracker = new Tracker(this, new FeedStatus.Id(table, part), topic);
        trackers.put(tracker.id(), tracker);
        return tracker;
    }

    public void forget(Tracker tracker) {
        trackers.remove(tracker.id(), tracker);
    }

    /** Of what this process owns, by table. */
    public List<FeedStatus> statuses() {
        return trackers.values().stream()
                .map(Tracker::status)
                .filter(Objects::nonNull)
                .sorted(BY_TABLE)
                .toList();
    }

    List<StatusPage.Feed> forPage() {
        return trackers.values().stream()
                .map(Tracker::forPage)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing(StatusPage.Feed::status, BY_TABLE))
                .toList();
    }

    void retrying(FeedStatus.Id id, Problem fault) {
        if (!recentFaults.contains(fault.message()) && recentFaults.add(fault.message())) {
            LOG.warn("{} is retrying: {}", id, fault.message());
        }
    }

    long nowMillis() {
        return clock.millis();
    }

    Stop.Sink stops() {
        return stops;
    }

    PublisherMetrics metrics() {
        return metrics;
    }
}

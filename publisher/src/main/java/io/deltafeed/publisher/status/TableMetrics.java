package io.deltafeed.publisher.status;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The series of each table's lines and rows. They are made at each scrape, since a registered meter for each would take
 * a quarter of the heap in a large lake. Thread-safe.
 */
final class TableMetrics implements MultiCollector {
    private static final String PREFIX = "deltafeed_publisher_";

    private static final List<TableGauge> GAUGES = List.of(
            new TableGauge(
                    "lag_versions",
                    "Versions not yet published",
                    status -> status.lagKnown() ? status.lagVersions() : null),
            new TableGauge(
                    "lag_seconds",
                    "Age of the oldest commit not yet published",
                    status -> status.lagKnown() ? status.lagSeconds() : null),
            flag("stopped", "1 while somebody has to act", status -> status.state() == State.STOPPED),
            flag("retrying", "1 while a transient fault is in the way", status -> status.state() == State.RETRYING),
            flag("paused", "1 while the configuration holds the table where it is", status -> status.pause() != null),
            flag("history_at_risk", "1 while a paused table's history may soon be cleaned", FeedStatus::risksHistory),
            new TableGauge(
                    "history_left_seconds",
                    "Time until a paused table's unpublished history can be cleaned",
                    status -> status.pause() == null ? null : status.pause().secondsLeft()),
            new TableGauge(
                    "whole",
                    "1 while a consumer that applies the row events gets the table",
                    status -> status.whole() == null ? null : status.whole() ? 1 : 0),
            progress("ratio", "Share of the snapshot or backlog that is done", FeedProgress::done),
            progress("records_per_second", "Its rate over the last seconds", FeedProgress::recordsPerSecond),
            progress("left_seconds", "Its time left at that pace", FeedProgress::secondsLeft),
            progress("sorted_ratio", "Share that is done of the sort that it waits for", FeedProgress::sorted));

    /** @param value null leaves the table's series out, since 0 would pass for good news */
    private record TableGauge(String name, String help, Function<FeedStatus, @Nullable Number> value) {}

    private final Map<FeedStatus.Id, Long> records = new ConcurrentHashMap<>();
    private final Map<FeedStatus.Id, Long> transactions = new ConcurrentHashMap<>();
    private final Map<FeedStatus.Id, Long> recoveries = new ConcurrentHashMap<>();
    private final Map<Labels, Long> stops = new ConcurrentHashMap<>();
    private volatile List<FeedStatus> shown = List.of();

    /** Sets the tables that get gauges. */
    void show(List<FeedStatus> statuses) {
        shown = statuses;
        // An increase shows only in a counter that was there at zero.
        statuses.forEach(status -> recoveries.putIfAbsent(status.id(), 0L));
    }

    void committed(FeedStatus.Id id, long count) {
        records.merge(id, count, Long::sum);
        transactions.merge(id, 1L, Long::sum);
    }

    void stopped(FeedStatus.Id id, Problem problem) {
        stops.merge(labelsOf(id).add("code", problem.code()), 1L, Long::sum);
    }

    void recovered(FeedStatus.Id id) {
        recoveries.merge(id, 1L, Long::sum);
    }

    @Override
    public MetricSnapshots collect() {
        Map<FeedStatus.Id, Labels> made = new HashMap<>();
        Function<FeedStatus.Id, Labels> labels = id -> made.computeIfAbsent(id, TableMetrics::labelsOf);
        Stream<MetricSnapshot> counters = Stream.of(
                counter("records", records, labels),
                counter("transactions", transactions, labels),
                counter("recoveries", recoveries, labels),
                counter("stops", stops, same -> same));
        return new MetricSnapshots(Stream.concat(GAUGES.stream().map(gauge -> read(gauge, labels)), counters)
                .toList());
    }

    private MetricSnapshot read(TableGauge gauge, Function<FeedStatus.Id, Labels> labels) {
        List<GaugeDataPointSnapshot> points = new ArrayList<>();
        for (FeedStatus status : shown) {
            Number value = gauge.value().apply(status);
            if (value != null) {
                points.add(new GaugeDataPointSnapshot(value.doubleValue(), labels.apply(status.id()), null));
            }
        }
        return new GaugeSnapshot(new MetricMetadata(PREFIX + gauge.name(), gauge.help()), points);
    }

    private static <K> MetricSnapshot counter(String name, Map<K, Long> counts, Function<K, Labels> labels) {
        return new CounterSnapshot(
                new MetricMetadata(PREFIX + name),
                counts.entrySet().stream()
                        .map(count -> new CounterDataPointSnapshot(
                                count.getValue().doubleValue(), labels.apply(count.getKey()), null, 0))
                        .toList());
    }

    private static TableGauge flag(String name, String help, Predicate<FeedStatus> holds) {
        return new TableGauge(name, help, status -> holds.test(status) ? 1 : 0);
    }

    private static TableGauge progress(String name, String help, Function<FeedProgress, @Nullable Number> value) {
        return new TableGauge(
                "progress_" + name, help, status -> status.progress() == null ? null : value.apply(status.progress()));
    }

    private static Labels labelsOf(FeedStatus.Id id) {
        return Labels.of("part", id.part().toString(), "table", id.table());
    }
}

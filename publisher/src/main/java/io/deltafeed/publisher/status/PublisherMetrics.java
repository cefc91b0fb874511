package io.deltafeed.publisher.status;

import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.storage.StorageCall;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The publisher's Prometheus metrics. Their names are part of its public interface. */
public final class PublisherMetrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<TableGauge> gauges = List.of(
            gauge(
                    "lag.versions",
                    "Versions not yet published",
                    status -> status.lagKnown() ? status.lagVersions() : null),
            gauge(
                    "lag.seconds",
                    "Age of the oldest commit not yet published",
                    status -> status.lagKnown() ? status.lagSeconds() : null),
            flag("stopped", "1 while somebody has to act", status -> status.state() == State.STOPPED),
            flag("retrying", "1 while a transient fault is in the way", status -> status.state() == State.RETRYING),
            flag("paused", "1 while the configuration holds the table where it is", status -> status.pause() != null),
            flag("history.at.risk", "1 while a paused table's history may soon be cleaned", FeedStatus::risksHistory),
            gauge(
                    "history.left.seconds",
                    "Time until a paused table's unpublished history can be cleaned",
                    status -> status.pause() == null ? null : status.pause().secondsLeft()),
            gauge(
                    "whole",
                    "1 while a consumer that applies the row events gets the table",
                    status -> status.whole() == null ? null : status.whole() ? 1 : 0),
            progress("ratio", "Share of the snapshot or backlog that is done", FeedProgress::done),
            progress("records.per.second", "Its rate over the last seconds", FeedProgress::recordsPerSecond),
            progress("left.seconds", "Its time left at that pace", FeedProgress::secondsLeft),
            progress("sorted.ratio", "Share that is done of the sort that it waits for", FeedProgress::sorted));

    /** @param value null leaves the table's series out, since 0 would pass for good news */
    private record TableGauge(MultiGauge rows, Function<FeedStatus, @Nullable Number> value) {}

    /** Adds what concerns the whole process: its readiness, its configuration, discovery, storage and the JVM. */
    public void watchProcess(ProcessStatus status, Lake lake, ToLongFunction<Notice.Kind> notices) {
        Gauge.builder("deltafeed.publisher.ready", () -> status.process().obstacle() == null ? 1 : 0)
                .register(registry);
        Gauge.builder(ConfigReloader.REJECTED_METRIC, () -> status.rejection() == null ? 0 : 1)
                .register(registry);
        Gauge.builder(
                        ConfigReloader.RESTART_PENDING_METRIC,
                        () -> status.restartPending().isEmpty() ? 0 : 1)
                .register(registry);
        for (Notice.Kind kind : Notice.Kind.values()) {
            Gauge.builder(Notice.METRIC, () -> notices.applyAsLong(kind))
                    .tag("kind", kind.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
        for (StorageCall kind : StorageCall.values()) {
            FunctionCounter.builder("deltafeed.storage.calls", lake, counted -> (double) counted.calls(kind))
                    .tag("kind", kind.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
    }

    /** Adds what tells a quota or a slow link from an outage. */
    public void watchKafka(ProcessStatus status, Supplier<Duration> throttle) {
        Gauge.builder(
                        "deltafeed.publisher.kafka.throttle.seconds",
                        () -> throttle.get().toMillis() / 1000.0)
                .description("The longest delay that a quota of Kafka has lately caused")
                .register(registry);
        Gauge.builder("deltafeed.publisher.kafka.slow", () -> status.process().slowdown() == null ? 0 : 1)
                .description("1 while a quota or a slow link holds the publisher back")
                .register(registry);
    }

    /** Gives all metrics in Prometheus's text format. Only these tables get gauges. */
    synchronized String scrape(List<FeedStatus> statuses) {
        for (TableGauge gauge : gauges) {
            List<MultiGauge.Row<Number>> rows = statuses.stream()
                    .flatMap(status -> Stream.ofNullable(gauge.value().apply(status))
                            .map(value -> MultiGauge.Row.of(tags(status.id()), value)))
                    .toList();
            gauge.rows().register(rows, true);
        }
        // Asking for a counter makes it show at zero.
        statuses.forEach(status -> recoveries(status.id()));
        return registry.scrape();
    }

    void committed(FeedStatus.Id id, long records) {
        registry.counter("deltafeed.publisher.records", tags(id)).increment((double) records);
        registry.counter("deltafeed.publisher.transactions", tags(id)).increment();
    }

    void stopped(FeedStatus.Id id, Problem problem) {
        registry.counter("deltafeed.publisher.stops", tags(id).and("code", problem.code()))
                .increment();
    }

    void recovered(FeedStatus.Id id) {
        recoveries(id).increment();
    }

    private Counter recoveries(FeedStatus.Id id) {
        return registry.counter("deltafeed.publisher.recoveries", tags(id));
    }

    private TableGauge flag(String name, String description, Predicate<FeedStatus> holds) {
        return gauge(name, description, status -> holds.test(status) ? 1 : 0);
    }

    private TableGauge progress(String name, String description, Function<FeedProgress, @Nullable Number> value) {
        return gauge(
                "progress." + name,
                description,
                status -> status.progress() == null ? null : value.apply(status.progress()));
    }

    private TableGauge gauge(String name, String description, Function<FeedStatus, @Nullable Number> value) {
        return new TableGauge(
                MultiGauge.builder("deltafeed.publisher." + name)
                        .description(description)
                        .register(registry),
                value);
    }

    private static Tags tags(FeedStatus.Id id) {
        return Tags.of("table", id.table(), "part", id.part().toString());
    }
}

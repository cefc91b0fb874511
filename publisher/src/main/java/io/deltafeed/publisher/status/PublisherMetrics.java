package io.deltafeed.publisher.status;

import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.storage.StorageCall;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The publisher's Prometheus metrics. Their names are part of its public interface. */
public final class PublisherMetrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final TableMetrics tables = new TableMetrics();

    public PublisherMetrics() {
        registry.getPrometheusRegistry().register(tables);
    }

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
        tables.show(statuses);
        try {
            return registry.scrape();
        } finally {
            tables.show(List.of());
        }
    }

    TableMetrics tables() {
        return tables;
    }
}

package io.deltafeed.server.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.Json;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.http.Exchange;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmCompilationMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmHeapPressureMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmInfoMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** Health and metrics, at the paths and in the forms of Spring Boot's Actuator. */
@Controller
@RequestMapping("/actuator")
public final class MonitoringRoutes implements AutoCloseable {
    private static final String HEALTH_TYPE = "application/vnd.spring-boot.actuator.v3+json";
    private static final String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry meters;
    private @Nullable List<MeterBinder> jvmMetrics;

    public MonitoringRoutes(PrometheusMeterRegistry meters) {
        this.meters = meters;
    }

    @GetMapping("/health")
    void health(Exchange exchange) throws IOException {
        boolean wantsJson =
                requireNonNullElse(exchange.header("Accept"), "").contains(MediaType.APPLICATION_JSON_VALUE);
        exchange.response().setContentType(wantsJson ? MediaType.APPLICATION_JSON_VALUE : HEALTH_TYPE);
        exchange.sendWhole(Json.MAPPER.writeValueAsBytes(Map.of("status", "UP")));
    }

    @GetMapping("/prometheus")
    void metrics(Catalog catalog, Exchange exchange) throws IOException {
        catalog.logins().requireForMetrics(exchange.header("Authorization"));
        watchJvm();
        exchange.response().setContentType(METRICS_TYPE);
        exchange.sendWhole(meters.scrape().getBytes(UTF_8));
    }

    /** Only from the first scrape on, because loading the JVM's management beans would slow the start. */
    private synchronized void watchJvm() {
        if (jvmMetrics == null) {
            jvmMetrics = List.of(
                    new JvmGcMetrics(),
                    new JvmHeapPressureMetrics(),
                    new JvmMemoryMetrics(),
                    new JvmThreadMetrics(),
                    new ClassLoaderMetrics(),
                    new JvmInfoMetrics(),
                    new JvmCompilationMetrics());
            jvmMetrics.forEach(metrics -> metrics.bindTo(meters));
        }
    }

    /** The two that watch the collector are listeners of the whole JVM. */
    @Override
    public synchronized void close() {
        for (MeterBinder metrics : requireNonNullElse(jvmMetrics, List.<MeterBinder>of())) {
            if (metrics instanceof JvmGcMetrics collections) {
                collections.close();
            } else if (metrics instanceof JvmHeapPressureMetrics pressure) {
                pressure.close();
            }
        }
    }
}

package io.deltafeed.server.http;

import io.deltafeed.core.TableName;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records each request once it has ended: one log line, and its metrics. */
public final class AuditLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.deltafeed.audit");

    private final MeterRegistry meters;

    public AuditLog(MeterRegistry meters) {
        this.meters = meters;
    }

    void record(AuditEntry entry) {
        // Probes and scrapes would drown the recipients' requests.
        if (entry.route().startsWith("/actuator") && entry.status() == 200) {
            return;
        }
        meters.timer("deltafeed.http.requests", "route", entry.route(), "status", Integer.toString(entry.status()))
                .record(entry.elapsed());
        TableName table = entry.table();
        if (table != null) {
            meters.counter("deltafeed.table.requests", "table", table.toString(), "outcome", entry.outcome())
                    .increment();
            meters.counter("deltafeed.table.files", "table", table.toString()).increment((double) entry.files());
            meters.counter("deltafeed.table.rows", "table", table.toString()).increment((double) entry.rows());
        }
        if (LOG.isInfoEnabled()) {
            LOG.info("{}", entry.toJson());
        }
    }
}

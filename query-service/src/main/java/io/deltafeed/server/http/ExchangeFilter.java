package io.deltafeed.server.http;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.servlet.HandlerMapping;

/** Surrounds every request: begins its {@link Exchange}, answers for a failure, and ends it. */
public final class ExchangeFilter extends HttpFilter {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ExchangeFilter.class);

    private final transient AuditLog auditLog;
    private final transient Consumer<String> requireHost;

    /** @param requireHost refuses a {@code Host} header by throwing */
    public ExchangeFilter(AuditLog auditLog, Consumer<String> requireHost) {
        this.requireHost = requireHost;
        this.auditLog = auditLog;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException {
        Exchange exchange = request.getDispatcherType() == DispatcherType.ASYNC
                ? Exchange.of(request).resume()
                : begin(request, response);
        try {
            // Only HTTP/1.0 may leave the header out, and no browser does.
            Optional.ofNullable(exchange.header("Host")).ifPresent(requireHost);
            chain.doFilter(request, response);
            if (!exchange.isSuspended()) {
                exchange.audit().outcome(response.getStatus(), "OK");
            }
        } catch (IOException | ServletException | RuntimeException failure) {
            fail(exchange, failure);
        } finally {
            if (request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE) instanceof String route) {
                exchange.audit().route(route);
            }
            if (!exchange.isSuspended()) {
                exchange.end();
            }
        }
    }

    private Exchange begin(HttpServletRequest request, HttpServletResponse response) {
        Exchange exchange = new Exchange(request, response);
        exchange.atEnd(() -> auditLog.record(exchange.audit()));
        return exchange;
    }

    private static void fail(Exchange exchange, Exception failure) throws IOException {
        HttpServletResponse response = exchange.response();
        AuditEntry audit = exchange.audit();
        if (HttpFailures.isClientGone(failure)) {
            audit.outcome(response.getStatus(), AuditEntry.CLIENT_GONE);
            return;
        }
        Refusal refusal = exchange.explain(failure);
        log(exchange, refusal, failure);
        if (response.isCommitted()) {
            audit.outcome(response.getStatus(), refusal.errorCode());
            // Tomcat then closes the connection without the last chunk, so that no client takes a part for the whole.
            throw refusal;
        }
        audit.outcome(refusal.status(), refusal.errorCode());
        String contentRange = response.getHeader("Content-Range");
        response.reset();
        if (refusal.status() == HttpServletResponse.SC_REQUESTED_RANGE_NOT_SATISFIABLE) {
            response.setHeader("Content-Range", contentRange);
        }
        response.setStatus(refusal.status());
        refusal.headers().forEach(response::setHeader);
        exchange.sendJson(refusal.body());
    }

    /** A client's mistakes are in the audit log alone. */
    private static void log(Exchange exchange, Refusal refusal, Exception failure) {
        if (refusal.status() == 500) {
            LOG.error("A request failed unexpectedly", failure);
        } else if (refusal.needsOperator()) {
            LOG.warn("{}", exchange.forOperator(refusal));
        }
    }
}

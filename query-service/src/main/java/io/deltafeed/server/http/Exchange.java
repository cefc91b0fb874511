package io.deltafeed.server.http;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTable;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.apache.catalina.connector.ClientAbortException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;
import org.springframework.web.servlet.HandlerMapping;

/** One request and its response, from arrival to the audit line. It outlives a wait, and frees what it held. */
public final class Exchange implements Lifetime {
    private static final int MAX_BODY_BYTES = 4 << 20;
    private static final int SMALL_BODY_BYTES = 128 << 10;
    private static final int MIN_COMPRESSED_BYTES = 1 << 10;
    private static final String ATTRIBUTE = Exchange.class.getName();

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final AuditEntry audit;
    private volatile @Nullable TableConfig table;
    private volatile @Nullable DeltaTable deltaLog;
    private final List<Runnable> endings = new ArrayList<>();
    private boolean ended;
    private volatile boolean suspended;
    private volatile @Nullable Object awaited;

    Exchange(HttpServletRequest request, HttpServletResponse response) {
        this.request = request;
        this.response = response;
        this.audit = new AuditEntry(request);
        request.setAttribute(ATTRIBUTE, this);
    }

    public static Exchange of(ServletRequest request) {
        return (Exchange) Objects.requireNonNull(request.getAttribute(ATTRIBUTE));
    }

    public HttpServletResponse response() {
        return response;
    }

    /** Notes the table that the request is about. */
    public void concern(TableConfig wanted, DeltaTable itsLog) {
        table = wanted;
        deltaLog = itsLog;
        audit().table(wanted.name());
    }

    public Refusal explain(Throwable failure) {
        return HttpFailures.explain(failure, table);
    }

    /** The refusal's message, with what only the operator may know. */
    String forOperator(Refusal refusal) {
        return deltaLog != null && deltaLog.wasAbsent()
                ? refusal.logged() + " " + Whereabouts.of(deltaLog)
                : refusal.logged();
    }

    public AuditEntry audit() {
        return audit;
    }

    /** Fails as a write would, if the client has closed the connection. */
    public void requireClient() throws IOException {
        if (ConnectionValve.isClosed(request)) {
            throw new ClientAbortException();
        }
    }

    public boolean isHead() {
        return request.getMethod().equals("HEAD");
    }

    public @Nullable String header(String name) {
        return request.getHeader(name);
    }

    public String pathVariable(String name) {
        Map<?, ?> variables = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        return (String) Objects.requireNonNull(variables.get(name));
    }

    public Parameters query() {
        return new Parameters(request::getParameter);
    }

    /**
     * Read as JSON whatever its content type says, since {@code curl -d} calls it a form.
     *
     * @param reserve is told the size of a large body before it is read, and refuses it by throwing
     */
    public Parameters body(LongConsumer reserve) {
        long announced = request.getContentLengthLong();
        if (announced > MAX_BODY_BYTES) {
            throw tooLarge();
        }
        try {
            InputStream in = request.getInputStream();
            byte[] start = in.readNBytes(SMALL_BODY_BYTES);
            if (start.length < SMALL_BODY_BYTES) {
                return Parameters.ofJson(start);
            }
            try {
                reserve.accept(announced < 0 ? MAX_BODY_BYTES : announced);
            } catch (Refusal noRoom) {
                // A client that is still sending would see a broken connection in place of the refusal.
                StreamUtils.copyRange(in, OutputStream.nullOutputStream(), 0, MAX_BODY_BYTES);
                throw noRoom;
            }
            byte[] body = new SequenceInputStream(new ByteArrayInputStream(start), in).readNBytes(MAX_BODY_BYTES + 1);
            if (body.length > MAX_BODY_BYTES) {
                throw tooLarge();
            }
            return Parameters.ofJson(body);
        } catch (IOException e) {
            throw Refusal.of(408, "The body did not arrive whole.");
        }
    }

    private static Refusal tooLarge() {
        return Refusal.of(413, "The body is larger than " + (MAX_BODY_BYTES >> 20) + " MB.");
    }

    public void sendJson(Object value) throws IOException {
        response.setContentType("application/json; charset=utf-8");
        sendWhole(Json.MAPPER.writeValueAsBytes(value));
    }

    /** Sends a body that is all at hand. A small one is not compressed, since it fits into one packet as it is. */
    public void sendWhole(byte[] body) throws IOException {
        if (body.length >= MIN_COMPRESSED_BYTES && Gzip.isAcceptedBy(this)) {
            try (OutputStream compressed = Gzip.bodyOf(this)) {
                compressed.write(body);
            }
        } else {
            response.setHeader("Vary", "Accept-Encoding");
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        }
    }

    /**
     * Gives up the thread. Once the event has come, the route is called again from the start, token and all, and finds
     * the event in {@link #awaited}.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Dispatching fails only for a connection that has already ended.
    public void suspendUntil(CompletableFuture<?> event) {
        AsyncContext async = request.startAsync();
        suspended = true;
        async.setTimeout(0);
        async.addListener(new EndListener());
        event.thenAccept(value -> {
            awaited = value;
            async.dispatch();
        });
    }

    boolean isSuspended() {
        return suspended;
    }

    Exchange resume() {
        suspended = false;
        return this;
    }

    public @Nullable Object awaited() {
        return awaited;
    }

    @Override
    public void atEnd(Runnable ending) {
        synchronized (endings) {
            if (!ended) {
                endings.add(ending);
                return;
            }
        }
        ending.run();
    }

    void end() {
        List<Runnable> due;
        synchronized (endings) {
            ended = true;
            due = List.copyOf(endings);
            endings.clear();
        }
        due.forEach(Runnable::run);
    }

    /** Ends an exchange whose connection closed while it was suspended. */
    private final class EndListener implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            end();
        }

        @Override
        public void onError(AsyncEvent event) {
            end();
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}

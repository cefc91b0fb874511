package io.deltafeed.publisher.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.catalog.Notice;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.HostNames;
import io.deltafeed.core.Json;
import io.deltafeed.core.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Health, metrics, status and its page on {@code publisher.port}. Read-only, and without secrets. */
public final class StatusServer implements AutoCloseable {
    private static final String TEXT = "text/plain; charset=utf-8";

    private final HttpServer server;
    private final ExecutorService threads = Threads.pool("status", 4);
    private final ProcessStatus status;
    private final OfferedCommands commands;
    private final boolean isOnLoopback;

    /** @param tables what this process publishes, and what nobody does */
    private record StatusJson(
            @Nullable String obstacle,
            @Nullable String configurationRejected,
            List<String> restartPending,
            List<FeedStatus> tables,
            List<FeedStatus> tablesOfOthers,
            List<Member> publishers,
            List<Notice> notices) {}

    private record Reply(int status, String contentType, String body) {}

    public StatusServer(String host, int port, ProcessStatus status, OfferedCommands commands) {
        this.status = status;
        this.commands = commands;
        try {
            server = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "The publisher cannot listen on " + host + ":" + port + ": " + e.getMessage()
                            + ". Set publisher.port or --port to a free port, or to 0 for none.",
                    e);
        }
        this.isOnLoopback = server.getAddress().getAddress().isLoopbackAddress();
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = answersTo(exchange.getRequestHeaders().getFirst("Host"))
                    ? reply(exchange.getRequestURI().getPath())
                    : new Reply(
                            403, TEXT, "On loopback, this port answers only to localhost and loopback addresses.\n");
            byte[] body = reply.body().getBytes(UTF_8);
            boolean headOnly = exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders().set("Content-Type", reply.contentType());
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            exchange.getResponseHeaders().set("Content-Security-Policy", StatusPage.CONTENT_POLICY);
            exchange.sendResponseHeaders(reply.status(), headOnly ? -1 : body.length);
            if (!headOnly) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    /** A web page can point a name of its own at loopback. A request without the header comes from no browser. */
    private boolean answersTo(@Nullable String hostHeader) {
        return !isOnLoopback || hostHeader == null || HostNames.isLoopback(hostHeader);
    }

    private Reply reply(String path) {
        String obstacle = Optional.ofNullable(status.process().obstacle())
                .map(commands::complete)
                .orElse(null);
        return switch (path) {
            case "/" -> new Reply(200, "text/html; charset=utf-8", StatusPage.HTML);
            case "/page.css" -> new Reply(200, "text/css; charset=utf-8", StatusPage.STYLE);
            case "/page.js" -> new Reply(200, "text/javascript; charset=utf-8", StatusPage.SCRIPT);
            case "/page.json" -> new Reply(200, "application/json", StatusPage.json(status, commands));
            case "/health/live" ->
                status.process().isLive() ? new Reply(200, TEXT, "live\n") : new Reply(503, TEXT, "not live\n");
            case "/health/ready" ->
                obstacle == null ? new Reply(200, TEXT, "ready\n") : new Reply(503, TEXT, obstacle + "\n");
            case "/metrics" ->
                new Reply(
                        200,
                        "text/plain; version=0.0.4; charset=utf-8",
                        status.board().metrics().scrape(status.view().answeredFor()));
            case "/status" -> new Reply(200, "application/json", statusJson(obstacle));
            default -> new Reply(404, TEXT, "There are /, /status, /metrics, /health/live and /health/ready.\n");
        };
    }

    private String statusJson(@Nullable String obstacle) {
        ProcessStatus.View view = status.view().completedBy(commands);
        return Json.MAPPER.writeValueAsString(new StatusJson(
                obstacle,
                status.rejection(),
                status.restartPending(),
                view.answeredFor(),
                view.elsewhere(),
                view.overview().publishers(),
                view.overview().notices()));
    }
}

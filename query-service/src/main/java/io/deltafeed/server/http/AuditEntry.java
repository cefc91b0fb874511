package io.deltafeed.server.http;

import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a request's audit line will say. It holds no query string, since that carries tokens and signatures. */
public final class AuditEntry {
    static final String CLIENT_GONE = "CLIENT_GONE";

    private final long startNanos = System.nanoTime();
    private final String client;
    private final String method;
    private final String path;
    private @Nullable String recipient;
    private @Nullable String token;
    private @Nullable String subject;
    private @Nullable String sub;
    private @Nullable TableName table;
    private @Nullable String versions;
    private long files;
    private long rows;
    private String route = "none";
    private int status;
    private String outcome = CLIENT_GONE;

    AuditEntry(HttpServletRequest request) {
        this.client = request.getRemoteAddr();
        this.method = request.getMethod();
        this.path = request.getRequestURI();
    }

    public void recipient(String name) {
        recipient = name;
    }

    /** Notes the name of the bearer token, which is no secret. */
    public void token(String name) {
        token = name;
    }

    /** Notes a login by OIDC. The claim {@code sub} is kept where it says more, as it does for a member of a group. */
    public void subject(String matched, @Nullable String subClaim) {
        subject = matched;
        sub = matched.equals(subClaim) ? null : subClaim;
    }

    void table(TableName name) {
        table = name;
    }

    @Nullable
    TableName table() {
        return table;
    }

    public void versions(long first, long last) {
        versions = first == last ? Long.toString(first) : first + "-" + last;
    }

    public void countFiles(int count) {
        files += count;
    }

    public void countRow() {
        rows++;
    }

    void route(String pattern) {
        route = pattern;
    }

    void outcome(int httpStatus, String name) {
        status = httpStatus;
        outcome = name;
    }

    String route() {
        return route;
    }

    String outcome() {
        return outcome;
    }

    int status() {
        return status;
    }

    long files() {
        return files;
    }

    long rows() {
        return rows;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** The line is JSON, so that no text of a client can pass for another field or line. */
    String toJson() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("recipient", recipient);
        fields.put("token", token);
        fields.put("subject", subject);
        fields.put("sub", sub);
        fields.put("table", table == null ? null : table.toString());
        fields.put("versions", versions);
        fields.put("status", status);
        fields.put("outcome", outcome);
        fields.put("files", files == 0 ? null : files);
        fields.put("rows", rows == 0 ? null : rows);
        fields.put("millis", elapsed().toMillis());
        fields.put("client", client);
        fields.put("request", method + " " + path);
        fields.values().removeIf(Objects::isNull);
        return Json.MAPPER.writeValueAsString(fields);
    }
}

package io.deltafeed.server.http;

import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.policy.Policy;
import io.deltafeed.sharing.SharingServer;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.catalina.connector.ClientAbortException;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.ErrorResponse;

/** The one place that says what a failure means over HTTP. Clients retry every 5xx, so few failures are one. */
public final class HttpFailures {
    private static final Pattern QUOTED_FOLDER = Pattern.compile("\"\\w+://[^\"]*/");

    private static final Set<ErrorCode> ABOUT_A_SHARE =
            Set.of(ErrorCode.SHARE_DENIED, ErrorCode.SHARE_UNAVAILABLE, ErrorCode.INVALID_CONFIGURATION);

    private HttpFailures() {}

    /** Names the table, if the request got as far as one. */
    static Refusal explain(Throwable failure, @Nullable TableConfig table) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Refusal refusal) {
                return refusal;
            } else if (cause instanceof DeltafeedException known) {
                return table == null ? explain(known.code(), known.getMessage()) : explain(known, table);
            } else if (cause instanceof ErrorResponse routing) {
                return unrouted(routing.getStatusCode().value());
            } else if (cause instanceof InvalidParameterException) {
                return Refusal.invalid("The query string is not valid URL encoding.");
            }
        }
        return Refusal.of(500, "The server failed unexpectedly. Its log has the cause.");
    }

    /** A recipient is not told whose share a table comes from, nor what that share has said. */
    private static Refusal explain(DeltafeedException failure, TableConfig table) {
        String whole = messageAbout(table, failure);
        if (!table.isFromShare()) {
            return explain(failure.code(), whole);
        }
        String shown = ABOUT_A_SHARE.contains(failure.code())
                ? table.name() + ": Its source cannot be read. The server's log has the cause."
                : SharingServer.withoutQuotation(whole);
        return explain(failure.code(), shown).loggedAs(whole);
    }

    /** Whoever gets only rows is not told where the files lie. */
    private static String messageAbout(TableConfig table, DeltafeedException failure) {
        String message = Policy.redact(table.policy(), failure.getMessage());
        boolean onlyRows = table.protocolAccessModes().isEmpty();
        return table.name() + ": " + (onlyRows ? QUOTED_FOLDER.matcher(message).replaceAll("\"") : message);
    }

    private static Refusal explain(ErrorCode code, String message) {
        return switch (code) {
            case TABLE_NOT_FOUND -> Refusal.fault(404, "RESOURCE_DOES_NOT_EXIST", message);
            case FEED_OFF, HISTORY_LOST -> Refusal.invalid(message);
            case UNEXPECTED -> Refusal.of(500, message);
            case SPILL_SHARE_USED -> Refusal.of(429, message);
            case SPILL_FAILED -> Refusal.fault(503, code.name(), message);
            case STORAGE_DENIED, CATALOG_DENIED, SHARE_DENIED -> Refusal.fault(403, code.name(), message);
            default ->
                switch (code.fault()) {
                    case CALLER -> Refusal.invalid(message);
                    case TABLE, OPERATOR -> Refusal.fault(400, code.name(), message);
                    case TRANSIENT -> Refusal.fault(503, code.name(), message);
                };
        };
    }

    /** Explains the status of a request that reached no route. */
    static Refusal unrouted(int status) {
        return Refusal.of(
                status,
                switch (status) {
                    case 404 -> "There is no such route. Check the endpoint in the profile file.";
                    case 405 -> "This route does not take this HTTP method.";
                    default ->
                        status < 500
                                ? "The request is not valid HTTP, or its URL and headers are too long."
                                : "The server cannot answer this request.";
                });
    }

    static boolean isClientGone(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ClientAbortException) {
                return true;
            }
        }
        return false;
    }
}

package io.deltafeed.server.http;

import java.util.Map;

/** An answer other than success. Its message is for the client. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String errorCode;
    private final boolean needsOperator;
    private final String logged;

    private Refusal(int status, String errorCode, String message, boolean needsOperator) {
        this(status, errorCode, message, needsOperator, message);
    }

    private Refusal(int status, String errorCode, String message, boolean needsOperator, String logged) {
        super(message, null, false, false);
        this.logged = logged;
        this.status = status;
        this.errorCode = errorCode;
        this.needsOperator = needsOperator;
    }

    /** A fault of the table or its storage, which no client can mend. */
    static Refusal fault(int status, String errorCode, String message) {
        return new Refusal(status, errorCode, message, true);
    }

    public static Refusal of(int status, String message) {
        String errorCode = switch (status) {
            case 401 -> "UNAUTHENTICATED";
            case 403 -> "PERMISSION_DENIED";
            case 404 -> "RESOURCE_DOES_NOT_EXIST";
            case 405 -> "METHOD_NOT_ALLOWED";
            case 408 -> "REQUEST_TIMEOUT";
            case 413 -> "REQUEST_TOO_LARGE";
            case 416 -> "RANGE_NOT_SATISFIABLE";
            case 429 -> "REQUEST_LIMIT_EXCEEDED";
            case 503 -> "TEMPORARILY_UNAVAILABLE";
            default -> status < 500 ? "INVALID_PARAMETER_VALUE" : "INTERNAL_ERROR";
        };
        return new Refusal(status, errorCode, message, false);
    }

    public static Refusal invalid(String message) {
        return of(400, message);
    }

    public int status() {
        return status;
    }

    public String errorCode() {
        return errorCode;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** The same answer, with a fuller message for the log. */
    Refusal loggedAs(String message) {
        return new Refusal(status, errorCode, getMessage(), needsOperator, message);
    }

    String logged() {
        return logged;
    }

    boolean needsOperator() {
        return needsOperator;
    }

    record Body(String errorCode, String message) {}

    Body body() {
        return new Body(errorCode, getMessage());
    }

    Map<String, String> headers() {
        return switch (status) {
            case 401 -> Map.of("WWW-Authenticate", "Bearer");
            case 429, 503 -> Map.of("Retry-After", "1");
            default -> Map.of();
        };
    }
}

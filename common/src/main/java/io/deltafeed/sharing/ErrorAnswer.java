package io.deltafeed.sharing;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.StreamedReply;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A share's own account of why it does not answer, from a response's status or from its last line. */
final class ErrorAnswer extends IOException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_BODY_BYTES = 64 << 10;
    private static final int MAX_MESSAGE_CHARS = 400;

    /** Any word that could be a URL, a part of one, or a key. */
    private static final Pattern SUSPECT = Pattern.compile("://|%\\p{XDigit}{2}|[?&][\\w-]+=|(?i:sig\\w*=)|.{65}");

    private final int status;
    private final String code;
    private final String message;

    ErrorAnswer(int status, String code, String message) {
        this.status = status;
        this.code = code;
        this.message = message;
    }

    static ErrorAnswer of(StreamedReply reply) throws IOException {
        try {
            JsonNode body = Json.MAPPER.readTree(reply.body().readNBytes(MAX_BODY_BYTES));
            // Databricks spells the first field in its own way.
            String code =
                    body.path("errorCode").stringValue(body.path("error_code").stringValue(""));
            return new ErrorAnswer(reply.status(), code, body.path("message").stringValue(""));
        } catch (JacksonException notJson) {
            return new ErrorAnswer(reply.status(), "", "");
        }
    }

    /** The same without the token, and without all else that must not reach a log. */
    ErrorAnswer scrubbed(Secret token) {
        String shown = Stream.of(message.replace(token.value(), "***").split("[\\s\\p{C}\\p{Z}]+"))
                .map(word -> SUSPECT.matcher(word).find() ? "***" : word.replace('"', '\''))
                .collect(joining(" "))
                .strip();
        return new ErrorAnswer(
                status,
                code.matches("[A-Z_]{1,60}") && !code.contains(token.value()) ? code : "",
                shown.length() > MAX_MESSAGE_CHARS ? shown.substring(0, MAX_MESSAGE_CHARS) + "..." : shown);
    }

    int status() {
        return status;
    }

    /** The fault of the table that the answer names, as deltafeed's own server and Databricks do. */
    Optional<ErrorCode> tableFault() {
        return Stream.of(ErrorCode.values())
                .filter(known -> known.fault() == ErrorCode.Fault.TABLE)
                .filter(known -> known.name().equals(code.equals("RESOURCE_LIMIT_EXCEEDED") ? "LIMIT_EXCEEDED" : code))
                .findFirst();
    }

    /** A sentence for the end of a message, with a space before it. */
    String words() {
        String answer = ("HTTP " + status + " " + code).strip()
                + (message.isEmpty() ? "" : ", " + message.replaceFirst("\\.$", ""));
        return " " + SharingServer.QUOTATION + "\"" + answer + "\".";
    }
}

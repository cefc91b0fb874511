package io.deltafeed.setup;

import com.fasterxml.jackson.annotation.JsonValue;
import io.deltafeed.core.DeltafeedException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one thing that {@code check} tried.
 *
 * @param code that of the error, where the finding is one that the services would report too
 * @param text ends with the remedy, unless all is well
 */
public record Finding(
        Verdict verdict, String subject, @Nullable String code, String text) {
    public enum Verdict {
        OK,
        /** It works, but perhaps not as its operator expects. */
        WARN,
        FAIL;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(Object subject, String text) {
        return new Finding(Verdict.OK, subject.toString(), null, text);
    }

    static Finding warn(Object subject, String text) {
        return new Finding(Verdict.WARN, subject.toString(), null, text);
    }

    static Finding fail(Object subject, String text) {
        return new Finding(Verdict.FAIL, subject.toString(), null, text);
    }

    static Finding fail(Object subject, DeltafeedException cause) {
        return new Finding(Verdict.FAIL, subject.toString(), cause.code().name(), cause.getMessage());
    }

    @Override
    public String toString() {
        return "%-6s%s: %s%s"
                .formatted(verdict == Verdict.FAIL ? "FAIL" : verdict, subject, code == null ? "" : code + ": ", text);
    }
}

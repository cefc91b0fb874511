package io.deltafeed.publisher.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a comparison has shown. Of several verdicts, the one that is declared last counts. */
public enum Verdict {
    EQUAL,
    /** Nothing has shown whether the topic is right. */
    UNKNOWN,
    DIFFERENT;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

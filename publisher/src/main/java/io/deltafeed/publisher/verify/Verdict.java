package io.deltafeed.publisher.verify;

import java.util.Locale;
import com.fasterxml.jackson.annotation.JsonValue;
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

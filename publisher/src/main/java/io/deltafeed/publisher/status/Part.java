package io.deltafeed.publisher.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The two things that are published of a table. Each has its own position. Rows follow their lines. */
public enum Part {
    LINES,
    ROWS;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

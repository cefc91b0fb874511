package io.deltafeed.lines;

import io.deltafeed.lines.Line.FileLine;
import org.jspecify.annotations.Nullable;

/**
 * A file line with the links to its files.
 *
 * @param vector null unless the file has a deletion vector that is not inline
 * @param expiresAtMillis null for URLs that do not expire
 */
record SignedLine(
        FileLine line,
        Link data,
        @Nullable Link vector,
        @Nullable Long expiresAtMillis) {
    record Link(String id, String url) {}
}

package io.deltafeed.sharing;

import java.time.Duration;
import java.util.Optional;

/** Follows the page tokens of one answer, and refuses pages that would never end. */
final class Paging {
    private static final int MAX_EMPTY_PAGES = 200;
    private static final int MAX_TOKEN_CHARS = 16 << 10;
    private static final Duration TIME_LIMIT = Duration.ofHours(1);

    private final long startNanos = System.nanoTime();
    private Optional<String> token = Optional.empty();
    private boolean hasNext = true;
    private int emptyPages;

    boolean hasNext() {
        return hasNext;
    }

    /** Empty for the first page. */
    Optional<String> token() {
        return token;
    }

    /** @param next empty after the last page */
    void advance(String next, boolean wasEmpty) {
        emptyPages = wasEmpty ? emptyPages + 1 : 0;
        hasNext = !next.isEmpty();
        if (next.length() > MAX_TOKEN_CHARS) {
            throw new MalformedAnswer("a page token has more than " + MAX_TOKEN_CHARS + " characters");
        } else if (hasNext
                && (token.equals(Optional.of(next))
                        || emptyPages > MAX_EMPTY_PAGES
                        || System.nanoTime() - startNanos > TIME_LIMIT.toNanos())) {
            throw new MalformedAnswer("its pages do not end");
        }
        token = Optional.of(next);
    }
}

package io.deltafeed.server.hints;

/** How many of a file's rows satisfy a predicate, as far as its log entry tells. In ascending order. */
enum Match {
    NONE,
    /** Any number: the answer to whatever is not understood. */
    UNKNOWN,
    ALL;

    Match and(Match other) {
        return compareTo(other) <= 0 ? this : other;
    }

    Match or(Match other) {
        return compareTo(other) >= 0 ? this : other;
    }

    Match not() {
        return switch (this) {
            case NONE -> ALL;
            case UNKNOWN -> UNKNOWN;
            case ALL -> NONE;
        };
    }
}

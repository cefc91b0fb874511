package io.deltafeed.server.hints;

/**
 * Inclusive bounds. Each is a {@link Key} of one {@link TypeFamily}.
 */
record Range(Key low, Key high) {
    static Range only(Key value) {
        return new Range(value, value);
    }

    /** How many values within these bounds are below the literal. */
    Match below(Key literal) {
        return high.compareTo(literal) < 0 ? Match.ALL : low.compareTo(literal) < 0 ? Match.UNKNOWN : Match.NONE;
    }

    Match above(Key literal) {
        return low.compareTo(literal) > 0 ? Match.ALL : high.compareTo(literal) > 0 ? Match.UNKNOWN : Match.NONE;
    }
}

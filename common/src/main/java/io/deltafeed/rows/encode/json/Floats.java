package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Words;
import tools.jackson.core.io.NumberOutput;

/** Writes the shortest number that reads back as the same value, which Java 17's own formatting does not always. */
final class Floats {
    private static final int SHORT_SCALE = 6;
    private static final long SHORT_FACTOR = 1_000_000;
    private static final double SMALLEST_PLAIN = 1e-3;
    private static final double SMALLEST_WITH_EXPONENT = 1e7;

    private Floats() {}

    static void write(JsonBytes out, float value, ValueForm form) {
        if (Float.isFinite(value)) {
            out.raw(NumberOutput.toString(value, true));
        } else {
            form.notFinite(out, value);
        }
    }

    static void write(JsonBytes out, double value, ValueForm form) {
        if (!Double.isFinite(value)) {
            form.notFinite(out, value);
        } else if (!writeIfShort(out, value)) {
            out.raw(NumberOutput.toString(value, true));
        }
    }

    /**
     * Most stored doubles have few decimals, and need no search for their digits. No two numbers of up to 15 digits read
     * as the same double, so one that reads as this value is its shortest.
     */
    private static boolean writeIfShort(JsonBytes out, double value) {
        double magnitude = Math.abs(value);
        long digits = (long) Math.rint(magnitude * SHORT_FACTOR);
        if (magnitude < SMALLEST_PLAIN
                || magnitude >= SMALLEST_WITH_EXPONENT
                || digits / (double) SHORT_FACTOR != magnitude) {
            return false;
        }
        long fraction = Words.digits((int) (digits % SHORT_FACTOR));
        int decimals = Math.max(1, SHORT_SCALE - Words.trailingZeros(fraction));
        (value < 0 ? out.raw('-') : out)
                .number(digits / SHORT_FACTOR)
                .word(Words.join('.', 1, Words.part(fraction, Long.BYTES - SHORT_SCALE, SHORT_SCALE)), 1 + decimals);
        return true;
    }
}

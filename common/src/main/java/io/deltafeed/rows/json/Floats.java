package io.deltafeed.rows.json;

import io.deltafeed.core.JsonBytes;
import tools.jackson.core.io.NumberOutput;

/** Writes the shortest number that reads back as the same value, which Java 17's own formatting does not always. */
public final class Floats {
    private Floats() {}

    public static void write(JsonBytes out, float value, ValueForm form) {
        if (Float.isFinite(value)) {
            out.raw(NumberOutput.toString(value, true));
        } else {
            form.notFinite(out, value);
        }
    }

    public static void write(JsonBytes out, double value, ValueForm form) {
        if (Double.isFinite(value)) {
            out.raw(NumberOutput.toString(value, true));
        } else {
            form.notFinite(out, value);
        }
    }
}

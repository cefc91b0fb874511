package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.vector.Vector;

/** How the values that JSON has no type for are written. */
interface ValueForm {
    /** Text that people and every JSON parser read, with nothing lost. */
    ValueForm PLAIN = new PlainForm();

    void date(JsonBytes out, int epochDay);

    /** A timestamp without a time zone is not {@code utc}. */
    void timestamp(JsonBytes out, long epochMicros, boolean utc);

    void decimal(JsonBytes out, Vector.Decimals decimals, int index, int scale);

    /** NaN or an infinity. */
    void notFinite(JsonBytes out, double value);
}

package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.read.Vector;

final class ConnectForm implements ValueForm {
    @Override
    public void date(JsonBytes out, int epochDay) {
        out.number(epochDay);
    }

    /** Connect's only timestamp has milliseconds and no zone. */
    @Override
    public void timestamp(JsonBytes out, long epochMicros, boolean utc) {
        out.number(Math.floorDiv(epochMicros, 1000));
    }

    @Override
    public void decimal(JsonBytes out, Vector.Decimals decimals, int index, int scale) {
        out.base64(decimals.unscaled(index).toByteArray());
    }

    /** The converter reads any text as 0. A number beyond every double reads as an infinity, but none as NaN. */
    @Override
    public void notFinite(JsonBytes out, double value) {
        out.raw(Double.isNaN(value) ? "null" : value > 0 ? "1e999" : "-1e999");
    }
}

package io.deltafeed.rows.json;

import io.deltafeed.core.JsonBytes;
import java.math.BigDecimal;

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
    public void decimal(JsonBytes out, BigDecimal value) {
        out.base64(value.unscaledValue().toByteArray());
    }

    /** The converter reads any text as 0. A number beyond every double reads as an infinity, but none as NaN. */
    @Override
    public void notFinite(JsonBytes out, double value) {
        out.raw(Double.isNaN(value) ? "null" : value > 0 ? "1e999" : "-1e999");
    }
}

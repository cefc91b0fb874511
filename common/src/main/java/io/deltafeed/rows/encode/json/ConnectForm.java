package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.EventForm;
import io.deltafeed.vector.Vector;

/** What Kafka Connect's {@code JsonConverter} reads under the schemas of {@link ConnectSchemas}. */
record ConnectForm(EventForm.TimestampForm timestamps) implements ValueForm {
    @Override
    public void date(JsonBytes out, int epochDay) {
        out.number(epochDay);
    }

    @Override
    public void timestamp(JsonBytes out, long epochMicros, boolean utc) {
        switch (timestamps) {
            case MILLIS -> out.number(Math.floorDiv(epochMicros, 1000));
            case MICROS -> out.number(epochMicros);
            case TEXT -> ValueForm.PLAIN.timestamp(out, epochMicros, utc);
        }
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

package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.read.Vector;
import java.math.BigDecimal;
import java.time.LocalDate;

final class PlainForm implements ValueForm {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    @Override
    public void date(JsonBytes out, int epochDay) {
        day(out.raw('"'), epochDay).raw('"');
    }

    @Override
    public void timestamp(JsonBytes out, long epochMicros, boolean utc) {
        long micros = Math.floorMod(epochMicros, MICROS_PER_DAY);
        int seconds = (int) (micros / MICROS_PER_SECOND);
        day(out.raw('"'), Math.floorDiv(epochMicros, MICROS_PER_DAY));
        out.raw('T').twoDigits(seconds / 3600);
        out.raw(':').twoDigits(seconds / 60 % 60);
        out.raw(':').twoDigits(seconds % 60);
        int fraction = (int) (micros % MICROS_PER_SECOND);
        out.raw('.').twoDigits(fraction / 10_000).twoDigits(fraction / 100 % 100).twoDigits(fraction % 100);
        out.raw(utc ? "Z\"" : "\"");
    }

    @Override
    public void decimal(JsonBytes out, Vector.Decimals decimals, int index, int scale) {
        out.raw('"');
        if (decimals.fitsLong(index)) {
            out.decimal(decimals.unscaledLong(index), scale);
        } else {
            out.raw(new BigDecimal(decimals.unscaled(index), scale).toPlainString());
        }
        out.raw('"');
    }

    @Override
    public void notFinite(JsonBytes out, double value) {
        out.string(Double.toString(value));
    }

    private static JsonBytes day(JsonBytes out, long epochDay) {
        LocalDate day = LocalDate.ofEpochDay(epochDay);
        if (day.getYear() < 0 || day.getYear() > 9999) {
            return out.raw(day.toString());
        }
        out.twoDigits(day.getYear() / 100).twoDigits(day.getYear() % 100).raw('-');
        return out.twoDigits(day.getMonthValue()).raw('-').twoDigits(day.getDayOfMonth());
    }
}

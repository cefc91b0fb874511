package io.deltafeed.rows.encode.json;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Words;
import io.deltafeed.vector.Vector;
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
        long time = Words.digits(seconds / 3600 * 10_000 + seconds / 60 % 60 * 100 + seconds % 60);
        long fraction = Words.digits((int) (micros % MICROS_PER_SECOND));
        day(out.raw('"'), Math.floorDiv(epochMicros, MICROS_PER_DAY))
                .word(Words.join(after('T', time, 2, 2), 3, after(':', time, 4, 2)), 6)
                .word(after(':', time, 6, 2), 3)
                .word(after('.', fraction, 2, 6), 7)
                .word(utc ? Words.join('Z', 1, '"') : '"', utc ? 2 : 1);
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
        long digits = Words.digits(day.getYear() * 10_000 + day.getMonthValue() * 100 + day.getDayOfMonth());
        return out.word(Words.join(Words.part(digits, 0, 4), 4, after('-', digits, 4, 2)), 7)
                .word(after('-', digits, 6, 2), 3);
    }

    /** A separator, and then some of eight digits. */
    private static long after(char separator, long digits, int from, int count) {
        return Words.join(separator, 1, Words.part(digits, from, count));
    }
}

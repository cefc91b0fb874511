package io.deltafeed.rows.read;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.TimeZone;

/**
 * Spark 2, and later releases in their legacy mode, count old days in the Julian calendar and say so in the file's
 * footer. Read as they are, such files would show 0001-01-01 as 0000-12-30.
 */
final class Calendars {
    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    /** Before 1900, the two calendars also disagree about the offsets of time zones. */
    private static final long FIRST_AGREED_MICROS = LocalDate.of(1900, 1, 1).toEpochDay() * 86_400_000_000L;

    private final boolean legacy;
    private final boolean legacyInt96;
    private final String zone;

    Calendars(Map<String, String> footer) {
        String spark = footer.getOrDefault("org.apache.spark.version", "");
        boolean spark2 = spark.startsWith("2.");
        this.legacy = spark2 || footer.containsKey("org.apache.spark.legacyDateTime");
        this.legacyInt96 = spark2 || spark.startsWith("3.0.") || footer.containsKey("org.apache.spark.legacyINT96");
        this.zone = footer.getOrDefault("org.apache.spark.timeZone", "UTC");
    }

    int day(int stored) {
        return legacy && stored < FIRST_GREGORIAN_DAY
                ? (int) wallClock(stored * 86_400_000L, ZoneOffset.UTC)
                        .toLocalDate()
                        .toEpochDay()
                : stored;
    }

    long int64(long storedMicros) {
        return legacy && storedMicros < FIRST_AGREED_MICROS ? rebased(storedMicros) : storedMicros;
    }

    long int96(long storedMicros) {
        return legacyInt96 && storedMicros < FIRST_AGREED_MICROS ? rebased(storedMicros) : storedMicros;
    }

    private long rebased(long micros) {
        ZoneId writers = ZoneId.of(zone, ZoneId.SHORT_IDS);
        long seconds =
                wallClock(Math.floorDiv(micros, 1000), writers).atZone(writers).toEpochSecond();
        return seconds * 1_000_000 + Math.floorMod(micros, 1_000_000);
    }

    private static LocalDateTime wallClock(long millis, ZoneId zone) {
        Calendar julian = new GregorianCalendar(TimeZone.getTimeZone(zone));
        julian.setTimeInMillis(millis);
        int year = julian.get(Calendar.YEAR);
        // Days are added, since some Julian leap days have no Gregorian date.
        return LocalDate.of(julian.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year, 1, 1)
                .plusMonths(julian.get(Calendar.MONTH))
                .plusDays(julian.get(Calendar.DAY_OF_MONTH) - 1)
                .atTime(julian.get(Calendar.HOUR_OF_DAY), julian.get(Calendar.MINUTE), julian.get(Calendar.SECOND));
    }
}

package io.deltafeed.publisher.status;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How far a snapshot or a backlog has got, as its owner measures it. Its JSON is part of a {@link Report}.
 *
 * @param kind {@link #SNAPSHOT} or {@link #BACKLOG}, kept as text because a later release may have written it
 * @param done a share from 0 to 1
 * @param recordsPerSecond over the last seconds; null until there is enough to measure
 * @param secondsLeft null unless the work that is left has been shrinking over the last seconds
 * @param sorted present while no event can go out because of a sort: the share of that sort which is done
 */
public record FeedProgress(
        String kind,
        double done,
        @Nullable Long recordsPerSecond,
        @Nullable Long secondsLeft,
        @Nullable Double sorted) {
    static final String SNAPSHOT = "snapshot";
    static final String BACKLOG = "backlog";

    /** Such as "snapshot 42%, 1,200 records/s, 3 min left". */
    public String describe() {
        String share = kind + " " + percent(done);
        if (sorted != null) {
            return share + ", sorting " + percent(sorted);
        }
        return share
                + (recordsPerSecond == null ? "" : String.format(Locale.ROOT, ", %,d records/s", recordsPerSecond))
                + (secondsLeft == null ? ", time left unknown" : ", " + roughly(secondsLeft) + " left");
    }

    /** It rounds down, so that 100% means all. */
    private static String percent(double share) {
        return Math.round(share * 10_000) / 100 + "%";
    }

    private static String roughly(long seconds) {
        Duration time = Duration.ofSeconds(seconds);
        if (time.toDays() >= 2) {
            return time.toDays() + " d " + time.toHoursPart() + " h";
        } else if (time.toHours() >= 1) {
            return time.toHours() + " h " + time.toMinutesPart() + " min";
        }
        return time.toMinutes() >= 2 ? Math.round(seconds / 60.0) + " min" : seconds + " s";
    }
}

package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.verify.LineEntry.Place;
import org.jspecify.annotations.Nullable;

/** Takes the sorted lines of a topic and its table. Each place must have one record, with the table's line, in order. */
final class LineJudge {
    private final Differences found;
    private final long openingOffset;
    private final Place start;
    private final Place from;

    private @Nullable LineEntry expected;
    private @Nullable LineEntry best;
    private long records;
    private long previousOffset = -1;
    private long firstWrongVersion = Long.MAX_VALUE;

    /** Records before that offset do not count, and neither do those for the places from {@code start} until {@code from}. */
    LineJudge(Differences found, long openingOffset, Place start, Place from) {
        this.found = found;
        this.openingOffset = openingOffset;
        this.start = start;
        this.from = from;
    }

    void add(LineEntry line, boolean isLastOfPlace) {
        Place place = line.place();
        if (line.offset() == LineEntry.OF_TABLE) {
            expected = line;
            found.countCompared(1);
        } else if (line.offset() >= openingOffset && (place.isBefore(start) || !place.isBefore(from))) {
            records++;
            best = best != null && expected != null && best.matches(expected) ? best : line;
        }
        if (isLastOfPlace) {
            endPlace(place);
        }
    }

    /** It is {@code Long.MAX_VALUE} if no wrong record names a version. */
    long firstWrongVersion() {
        return firstWrongVersion;
    }

    private void endPlace(Place place) {
        if (expected != null && best == null) {
            count(Differences.Kind.MISSING, 1, place);
        } else if (expected != null && best != null) {
            count(Differences.Kind.DIFFERENT, best.matches(expected) && best.offset() > previousOffset ? 0 : 1, place);
            count(Differences.Kind.EXTRA, records - 1, place);
            previousOffset = best.offset();
        } else {
            count(Differences.Kind.EXTRA, records, place);
        }
        expected = null;
        best = null;
        records = 0;
    }

    private void count(Differences.Kind kind, long count, Place place) {
        found.add(
                kind,
                count,
                () -> place.version() < 0 ? "no version" : place.toString(),
                expected == null ? null : expected.text(),
                best == null ? null : best.text());
        if (count > 0 && place.version() >= 0) {
            firstWrongVersion = Math.min(firstWrongVersion, place.version());
        }
    }
}

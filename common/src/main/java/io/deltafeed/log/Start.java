package io.deltafeed.log;

import io.deltafeed.core.Timestamps;
import java.util.Locale;
import java.util.Optional;

/** Where a reader that has no stored position begins. {@link VersionFinder#find} looks it up in a log. */
public sealed interface Start permits Start.Named, Bound {

    /** The first version whose changes can be read. Rows begin with its snapshot if the table had rows before it. */
    Start EARLIEST = Named.EARLIEST;

    /** The next commit. */
    Start LATEST = Named.LATEST;

    /** Every row of the latest version, and then the changes of later versions. */
    Start SNAPSHOT = Named.SNAPSHOT;

    /** Empty unless the text is a version, a timestamp, or one of the three names. */
    static Optional<Start> parse(String text) {
        if (text.matches("\\d{1,18}")) {
            return Optional.of(new Bound.Version(Long.parseLong(text)));
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "earliest" -> Optional.of(EARLIEST);
            case "latest" -> Optional.of(LATEST);
            case "snapshot" -> Optional.of(SNAPSHOT);
            default -> Timestamps.parse(text).map(Bound.Time::new);
        };
    }

    enum Named implements Start {
        EARLIEST,
        LATEST,
        SNAPSHOT
    }
}

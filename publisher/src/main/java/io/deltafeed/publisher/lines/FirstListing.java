package io.deltafeed.publisher.lines;

import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a location had when it was first listed with {@code from: latest}. Only these count as old.
 *
 * @param names the {@link #digest} of each, which is short and does not show the name of a table that is left out
 * @param publishedSinceMillis the time of the oldest checkpoint that the schema's discovered tables had then, as after an
 *     upgrade; null if they had none
 */
public record FirstListing(Set<String> names, @Nullable Long publishedSinceMillis) {
    public FirstListing {
        names = Set.copyOf(names);
    }

    static String digest(String text) {
        return DigestUtils.sha256Hex(text).substring(0, 16);
    }

    /** What {@code from: latest} means for a table that was discovered at this location. It may wait for storage. */
    public Start startOf(PublishedTable table) {
        boolean isOld = names.contains(digest(table.config().name().table()))
                && (publishedSinceMillis == null || !wasCreatedAfter(publishedSinceMillis, table.deltaLog()));
        return isOld ? Start.LATEST : Start.EARLIEST;
    }

    private static boolean wasCreatedAfter(long millis, DeltaTable deltaLog) {
        return deltaLog.earliestVersion() == 0 && deltaLog.commit(0).timestampMillis() > millis;
    }
}

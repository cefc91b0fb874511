package io.deltafeed.config;

import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.Start;
import java.util.Optional;

/**
 * How one table goes to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param lines false if no lines are written, and only the checkpoint advances
 */
public record PublishConfig(
        String topic,
        int partitions,
        LineFormat format,
        Feed feed,
        Start from,
        Urls urls,
        Optional<RowsConfig> rows,
        boolean lines,
        Recover recover) {

    /** What a table does when its changes can no longer be read. */
    public enum Recover {
        STOP,
        /** It goes on from a snapshot. */
        SNAPSHOT
    }

    public enum Urls {
        SIGNED,
        /** Plain storage URIs, which never expire. */
        LOCATION
    }
}

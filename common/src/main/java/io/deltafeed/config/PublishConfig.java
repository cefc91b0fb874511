package io.deltafeed.config;

import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import java.util.Optional;

/**
 * How one table's lines go to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 */
public record PublishConfig(
        String topic,
        int partitions,
        LineFormat format,
        Feed feed,
        StartFrom from,
        Urls urls,
        Optional<RowsConfig> rows) {

    public enum Urls {
        SIGNED,
        /** Plain storage URIs, which never expire. */
        LOCATION
    }
}

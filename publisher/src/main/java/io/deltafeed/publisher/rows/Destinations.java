package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.RowsConfig;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import java.util.Optional;

/** The topics that one table's rows write to, as they were last checked. */
record Destinations(TopicInfo rows, Optional<TopicInfo> progress, Optional<TopicInfo> rejects) {
    /** An {@code END} or a pointer must never be found too large, since the records that it belongs to are sent by then. */
    private static final int MIN_RECORD_BYTES = 16 << 10;

    private static final int END_BYTES_PER_PARTITION = 64;

    /** Checks whatever Kafka would refuse, and creates an absent progress or rejects topic. It waits for the cluster. */
    static Destinations check(PublishedTable table, Cursor at, TopicAccess kafka) {
        RowTarget target = requireNonNull(at.target());
        TopicInfo rows = PositionGuard.ofRows(table, at).checkTopic(target, kafka.topic(target.topic()));
        kafka.requireWritable(rows.name());
        return new Destinations(
                rows,
                table.rows()
                        .progressTopic()
                        .map(name -> checkKeyedByTable(name, TopicSettings.PROGRESS, rows.partitions(), kafka)),
                table.rows().rejectsTopic().map(name -> checkKeyedByTable(name, TopicSettings.REJECTS, 0, kafka)));
    }

    /** @param partitions how many its records have counts for */
    static TopicInfo checkKeyedByTable(String name, TopicSettings settings, int partitions, TopicAccess kafka) {
        TopicInfo topic = kafka.ensureTopic(name, settings);
        PositionGuard.requireUncompacted(topic, "so it would keep only each table's last record");
        int bytes = MIN_RECORD_BYTES + END_BYTES_PER_PARTITION * partitions;
        if (topic.recordLimit().uncompressedBytes() < bytes) {
            throw PositionGuard.tooLarge("The largest record for " + name, bytes, topic, "");
        }
        kafka.requireWritable(name);
        return topic;
    }

    /** Whether one of the table's topics has made a transaction fail. This does not wait. */
    static boolean haveRefused(PublishedTable table, TopicAccess kafka) {
        RowsConfig rows = table.rows();
        return kafka.hasRefused(rows.topic())
                || rows.progressTopic().filter(kafka::hasRefused).isPresent()
                || rows.rejectsTopic().filter(kafka::hasRefused).isPresent();
    }
}

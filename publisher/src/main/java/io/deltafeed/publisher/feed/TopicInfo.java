package io.deltafeed.publisher.feed;

import java.util.List;

/**
 * A topic as the cluster describes it.
 *
 * @param id differs if it is deleted and created again
 * @param maxRecordBytes the most that the topic and the producer both allow
 */
public record TopicInfo(String name, String id, int partitions, List<String> cleanupPolicy, int maxRecordBytes) {
    public boolean isCompacted() {
        return cleanupPolicy.contains("compact");
    }

    /** Whether retention removes its records, the last of each key too. */
    public boolean expiresRecords() {
        return cleanupPolicy.contains("delete");
    }
}

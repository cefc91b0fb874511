package io.deltafeed.publisher.kafka;

import java.util.List;

/**
 * A topic as the cluster describes it.
 *
 * @param id differs if it is deleted and created again, unless the broker gives topics no ids
 * @param cleanupPolicy empty if the broker does not tell it
 *
 */
public record TopicInfo(String name, String id, int partitions, List<String> cleanupPolicy, RecordLimit recordLimit) {
    /** The id of every topic on a broker that gives topics no ids, such as Kafka before 2.8. */
    private static final String NO_ID = "AAAAAAAAAAAAAAAAAAAAAA";

    public boolean hasId() {
        return !id.equals(NO_ID);
    }

    /**
     * False if the topic of this name that had that id and at least that many partitions has been deleted since. A topic
     * that had no id gains one when its brokers are upgraded, and a topic never loses partitions.
     */
    public boolean mayBe(String earlierId, int earlierPartitions) {
        return mayBecome(earlierId, id) && partitions >= earlierPartitions;
    }

    /** Whether a later description with that id may be of this same topic. */
    boolean mayHaveId(String laterId) {
        return mayBecome(id, laterId);
    }

    public boolean isCompacted() {
        return cleanupPolicy.contains("compact");
    }

    /** Whether retention removes its records, the last of each key too. */
    public boolean expiresRecords() {
        return cleanupPolicy.contains("delete");
    }

    private static boolean mayBecome(String earlierId, String laterId) {
        return earlierId.equals(laterId) || earlierId.equals(NO_ID);
    }
}

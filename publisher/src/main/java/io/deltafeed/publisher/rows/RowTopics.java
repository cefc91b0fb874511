package io.deltafeed.publisher.rows;

/**
 * The names of what the topology keeps in Kafka. Kafka Streams cannot follow a change of the partition count, so that
 * is part of each name: after a change, cursors are absent and tables stop by name, where Streams would not start.
 *
 * @param partitions of the checkpoint topic, and so of these topics
 */
public record RowTopics(String publisher, int partitions) {
    public static final String STORE = "cursors";

    /** The id of the Kafka Streams application. It also names its consumer group, and starts its transactional ids. */
    public String applicationId() {
        return publisher + ".rows" + partitions;
    }

    public String ticks() {
        return applicationId() + "-ticks";
    }

    /** The store's changelog, as Kafka Streams names it. A cursor's key is its table's name. */
    public String cursors() {
        return applicationId() + "-" + STORE + "-changelog";
    }
}

package io.deltafeed.publisher.kafka;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Report;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * The contents of {@code <name>.status}, where publishers report on their tables and on themselves. Not thread-safe.
 *
 * <pre>
 * key                       value
 * TABLE                     a {@link Report} of its lines
 * TABLE/rows                a {@link Report} of its rows
 * /publisher/MEMBER_ID      the {@link Member} that has this id in the consumer group
 * </pre>
 *
 * A publisher counts as running while the group has its member id, so no clocks are compared. No table's name holds a slash.
 */
public final class StatusRecords {
    private static final Logger LOG = LoggerFactory.getLogger(StatusRecords.class);
    private static final String ROWS = "/rows";
    private static final String PUBLISHER = "/publisher/";

    private final Map<FeedStatus.Id, Report> reports = new HashMap<>();
    private final Map<String, Member> members = new TreeMap<>();

    /** Reads the whole topic. */
    public static StatusRecords read(Cluster cluster) {
        StatusRecords stored = new StatusRecords();
        cluster.topics()
                .describe(topicName(cluster))
                .map(topic -> cluster.reader().lastValues(Topics.partitionsOf(topic), TopicReader.End.STABLE))
                .ifPresent(values -> values.forEach(stored::put));
        return stored;
    }

    public static String topicName(Cluster cluster) {
        return cluster.name() + ".status";
    }

    public Map<FeedStatus.Id, Report> reports() {
        return Collections.unmodifiableMap(reports);
    }

    /** The publishers that have one of these ids in the consumer group. */
    public List<Member> running(Set<String> memberIds) {
        return memberIds.stream()
                .map(members::get)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing(Member::name))
                .toList();
    }

    /** Every publisher in the topic by its member id, also those that have ended. */
    Map<String, Member> members() {
        return Collections.unmodifiableMap(members);
    }

    void put(String key, byte @Nullable [] value) {
        if (key.startsWith(PUBLISHER)) {
            members.compute(key.substring(PUBLISHER.length()), (id, earlier) -> parse(value, Member.class));
        } else {
            FeedStatus.Id id = key.endsWith(ROWS)
                    ? new FeedStatus.Id(key.substring(0, key.length() - ROWS.length()), Part.ROWS)
                    : new FeedStatus.Id(key, Part.LINES);
            reports.compute(id, (same, earlier) -> parse(value, Report.class));
        }
    }

    static String keyOf(FeedStatus.Id id) {
        return id.part() == Part.LINES ? id.table() : id.table() + ROWS;
    }

    static String keyOfMember(String memberId) {
        return PUBLISHER + memberId;
    }

    /** A record that deltafeed did not write counts as absent, so its table's owner replaces it. */
    private static <T> @Nullable T parse(byte @Nullable [] value, Class<T> type) {
        try {
            return value == null ? null : Json.MAPPER.readValue(value, type);
        } catch (JacksonException e) {
            LOG.debug("A record of the status topic cannot be read", e);
            return null;
        }
    }
}

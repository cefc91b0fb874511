package io.deltafeed.publisher.lines;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a lease for each checkpoint partition that the group grants, and asks the group again when one is lost. */
final class Ownership implements Membership.Listener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);
    /** A move may be what fenced this process. This delay lets the move finish before the partition is taken back. */
    private static final Duration REJOIN_DELAY = Duration.ofSeconds(1);

    private static final Duration REJOIN_DELAY_IF_DENIED = Duration.ofSeconds(10);

    private record Grants(int partitionCount, Map<Integer, Lease> leases) {}

    private final Cluster cluster;
    private final Membership membership;
    private final Runnable onChange;
    private volatile Grants grants = new Grants(1, Map.of());
    private String announced = "";

    Ownership(Cluster cluster, Runnable onChange) {
        this.cluster = cluster;
        this.membership = new Membership(cluster, this);
        this.onChange = onChange;
    }

    void start() {
        membership.start();
    }

    /** Null unless this process owns the table. The lease may have ended, and then says why when it is used. */
    @Nullable
    Lease leaseFor(String table) {
        Grants now = grants;
        return now.leases().get(Topics.partitionOf(table, now.partitionCount()));
    }

    int partitionOf(String table) {
        return Topics.partitionOf(table, grants.partitionCount());
    }

    @Nullable
    String memberId() {
        return membership.memberId();
    }

    boolean isLive() {
        return membership.isAlive();
    }

    @Nullable
    DeltafeedException failure() {
        return membership.failure();
    }

    @Override
    public void owns(TopicInfo checkpointTopic, Set<Integer> partitions) {
        Map<Integer, Lease> leases = new HashMap<>(grants.leases());
        for (int partition : partitions) {
            Lease lease = leases.get(partition);
            // The group may hear of added partitions before this process has.
            if (partition < checkpointTopic.partitions() && (lease == null || lease.hasEnded())) {
                leases.put(
                        partition,
                        new Lease(() -> new KafkaTransactionLog(cluster, checkpointTopic, partition), this::lost));
            }
        }
        String share = leases.size() + " of " + checkpointTopic.partitions() + " checkpoint partitions: "
                + new TreeSet<>(leases.keySet());
        if (!share.equals(announced)) {
            announced = share;
            LOG.info("This publisher owns {}", share);
        }
        change(new Grants(checkpointTopic.partitions(), leases));
    }

    @Override
    public void releases(Set<Integer> partitions) {
        Grants before = grants;
        Map<Integer, Lease> kept = new HashMap<>(before.leases());
        kept.keySet().removeAll(partitions);
        change(new Grants(before.partitionCount(), kept));
        before.leases().forEach((partition, lease) -> {
            if (partitions.contains(partition)) {
                lease.close();
            }
        });
    }

    @Override
    public void sawMove(int partition) {
        Lease lease = grants.leases().get(partition);
        if (lease != null) {
            lease.invalidate();
        }
    }

    @Override
    public void close() {
        membership.close();
        // The membership's thread may still be waiting for an absent cluster, and then has not closed the leases.
        grants.leases().values().forEach(Lease::close);
    }

    private void change(Grants changed) {
        if (!changed.equals(grants)) {
            grants = changed;
            onChange.run();
        }
    }

    private void lost(DeltafeedException reason) {
        membership.rejoinAfter(reason.isPassing() ? REJOIN_DELAY : REJOIN_DELAY_IF_DENIED);
    }
}

package io.deltafeed.publisher.admin;

import io.deltafeed.config.Config;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.storage.Stores;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** What an operator can ask of, and do to, the published tables of a configuration. */
public final class PublisherAdmin implements AutoCloseable {
    private static final long CACHE_BYTES = 32 << 20;

    private final Cluster cluster;
    private final Stores stores;
    private final DeltaTables logs = new DeltaTables(CACHE_BYTES);
    private final List<PublishedTable> tables;

    public PublisherAdmin(Config config) {
        this.cluster = new Cluster(config);
        this.stores = new Stores(config.storageSettings());
        this.tables = PublishedTable.allOf(config, stores, logs);
    }

    /** By its full name, or by the end of it where that is unique; whatever the case. */
    public PublishedTable table(String name) {
        List<PublishedTable> found = tables.stream()
                .filter(table -> table.name().equalsIgnoreCase(name))
                .toList();
        if (found.isEmpty()) {
            String ending = "." + name;
            found = tables.stream()
                    .filter(table -> table.name()
                            .regionMatches(true, table.name().length() - ending.length(), ending, 0, ending.length()))
                    .toList();
        }
        if (found.size() != 1) {
            List<String> names = (found.isEmpty() ? tables : found)
                    .stream().map(PublishedTable::name).limit(10).toList();
            throw ErrorCode.INVALID_REQUEST.error(
                    (found.isEmpty() ? "No published table is called " : "Several published tables are called ")
                            + name
                            + (names.isEmpty()
                                    ? ": none has 'publish:'."
                                    : ". Name one such as " + String.join(", ", names) + "."));
        }
        return found.get(0);
    }

    public List<FeedStatus> statuses() {
        return new StatusReader(cluster).read(tables);
    }

    /** How many publishers are running. */
    public int publishers() {
        return cluster.publishers();
    }

    /** Of the named table, or of all. */
    public Map<String, Optional<Checkpoint>> checkpoints(Optional<String> table) {
        List<PublishedTable> wanted = table.map(name -> List.of(table(name))).orElse(tables);
        StoredCheckpoints stored = new StoredCheckpoints(cluster);
        Map<String, Optional<Checkpoint>> checkpoints = new LinkedHashMap<>();
        wanted.forEach(each -> checkpoints.put(each.name(), stored.of(each.name())));
        return checkpoints;
    }

    /**
     * Moves a table, if the caller confirms.
     *
     * @param confirm is told what would be repeated or skipped, before anything changes
     * @return what was repeated or skipped in the end, since a running publisher may have advanced; empty if declined
     */
    public Optional<List<String>> move(Move move, Predicate<List<String>> confirm) {
        Mover mover = new Mover(cluster, table(move.table()), move);
        return confirm.test(mover.preview()) ? Optional.of(mover.apply()) : Optional.empty();
    }

    /** Reads a topic's committed records. Close it. */
    public TopicTail tail(String topic, boolean follow) {
        return new TopicTail(cluster, topic, follow);
    }

    @Override
    public void close() {
        cluster.close();
        logs.close();
        stores.close();
    }
}

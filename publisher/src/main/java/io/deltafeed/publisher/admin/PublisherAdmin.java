package io.deltafeed.publisher.admin;

import io.deltafeed.catalog.Inquiry;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.Config;
import io.deltafeed.config.LatestDiscovery;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.lines.StoredListings;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.Overview;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.verify.Verification;
import io.deltafeed.publisher.verify.Verifier;
import io.deltafeed.publisher.verify.VerifyOptions;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.runtime.HeapPlan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an operator can ask of, and do to, the published tables of a configuration. */
public final class PublisherAdmin implements AutoCloseable {

    private final Cluster cluster;
    private final Optional<SchemaRegistry> registry;
    private final Lake lake = new Lake(HeapPlan.forReading());
    private final Config config;
    private final Map<String, PublishedTable> named = new HashMap<>();
    private @Nullable Inventory whole;
    private @Nullable StoredListings listings;

    public PublisherAdmin(Config config) {
        this.cluster = new Cluster(config);
        this.registry = config.schemaRegistry().map(SchemaRegistry::new);

        this.config = PublishedTable.relevantPartOf(config);
    }

    /** For a caller that has listed the tables already, and keeps them open while this is used. */
    public PublisherAdmin(Inventory inventory) {
        this(inventory.declared());
        this.whole = inventory;
    }

    /** Finds a table by its full name, or by the end of that name where it is unique. Case does not count. */
    public synchronized PublishedTable table(String name) {
        PublishedTable table = named.computeIfAbsent(name, this::lookUp);
        named.putIfAbsent(table.name(), table);
        return table;
    }

    /** Where a table would start if it had no checkpoint. */
    public Start startOf(String name) {
        return startOf(table(name));
    }

    private Start startOf(PublishedTable table) {
        return LatestDiscovery.of(table.config(), LatestDiscovery.allOf(config))
                .flatMap(discovery -> listings().of(discovery))
                .map(listing -> listing.startOf(table))
                .orElse(table.publish().from());
    }

    /** What went wrong in listing the tables. If a listing has failed, tables may be missing from every other answer. */
    public List<Notice> notices() {
        return whole().notices();
    }

    /** Fails if one of the notices is a failure. */
    public void requireAllFound() {
        whole().requireComplete();
    }

    /** Every table's state, whichever process owns it. If Kafka is away, that is the state of each. */
    public Overview overview() {
        return new StatusReader(cluster).overview(this::tables, this::notices);
    }

    /** What a publisher would say of each table. A table whose storage or catalog is away is left out. */
    public Map<String, Forecast> forecasts() {
        StoredCursors cursors = new StoredCursors(cluster);
        StoredCheckpoints checkpoints = new StoredCheckpoints(cluster);
        Map<String, Inquiry<Optional<Forecast>>> asked = new LinkedHashMap<>();
        for (PublishedTable table : tables()) {
            asked.put(
                    table.name(),
                    new Inquiry<>(
                            table.deltaLog(),
                            () -> Optional.of(
                                    Forecast.of(cluster, table, () -> startOf(table), checkpoints, cursors))));
        }
        Map<String, Forecast> forecasts = new LinkedHashMap<>();
        asked.forEach((table, inquiry) -> inquiry.answerOr(failure -> {
                    if (failure.code() == ErrorCode.KAFKA_UNAVAILABLE) {
                        throw failure;
                    }
                    return Optional.empty();
                })
                .ifPresent(forecast -> forecasts.put(table, forecast)));
        return forecasts;
    }

    /** How many publishers are running. */
    public int publishers() {
        return cluster.memberIds().size();
    }

    /** The stored checkpoint of the named table, or of every table. */
    public Map<String, Optional<Checkpoint>> checkpoints(Optional<String> table) {
        List<PublishedTable> wanted = table.map(name -> List.of(table(name))).orElseGet(this::tables);
        StoredCheckpoints stored = new StoredCheckpoints(cluster);
        Map<String, Optional<Checkpoint>> checkpoints = new LinkedHashMap<>();
        wanted.forEach(each -> checkpoints.put(each.name(), stored.of(each.name())));
        return checkpoints;
    }

    /** Finds where a table would go, and fails if it cannot go there. It changes nothing. */
    public Mover prepare(Move move) {
        return new Mover(cluster, table(move.table()), move);
    }

    /** Compares a table's topics with the table. It changes nothing. */
    public Verification verify(String name, VerifyOptions options) {
        return new Verifier(cluster, table(name), options).verify();
    }

    /** Reads a topic's committed records. Close it. */
    public TopicTail tail(String topic, boolean follow) {
        return new TopicTail(cluster, registry, topic, follow);
    }

    private PublishedTable lookUp(String name) {
        Inventory inventory = lake.read(config, name);
        List<TableConfig> published = inventory.config().tables().stream()
                .filter(table -> table.publish().isPresent())
                .toList();
        if (published.isEmpty() && config.discoveries().isEmpty()) {
            throw ErrorCode.INVALID_REQUEST.error("No published table is called " + name + ": none has 'publish:'.");
        }
        TableConfig table = inventory.only(published, name, "published");
        return new PublishedTable(table, inventory.logOf(table), registry);
    }

    private List<PublishedTable> tables() {
        return PublishedTable.allOf(whole(), registry);
    }

    private synchronized StoredListings listings() {
        if (listings == null) {
            listings = StoredListings.read(cluster);
        }
        return listings;
    }

    private synchronized Inventory whole() {
        if (whole == null) {
            whole = lake.read(config);
        }
        return whole;
    }

    @Override
    public void close() {
        cluster.close();
        lake.close();
    }
}

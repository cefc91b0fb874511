package io.deltafeed.publisher.lines;

import static io.deltafeed.publisher.Rig.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.catalog.Lake;
import io.deltafeed.config.Config;
import io.deltafeed.config.LatestDiscovery;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each table is created with the versions 0 and 1. So a new one starts at 0, and an old one at 2. */
@Tag("slow")
class FirstListingTest {
    private final Map<String, Object> publish = new HashMap<>(Map.of("from", "latest", "urls", "location"));
    private final Map<String, Object> discover =
            new HashMap<>(Map.of("location", "lake", "defaults", Map.of("publish", publish)));

    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeEach
    void configure() throws IOException {
        Files.createDirectory(folder.resolve("lake"));
        rig = new Rig(folder);
        rig.schema.put("discover", discover);
    }

    private TestLog create(String name) {
        TestLog log = TestLog.create(folder.resolve("lake").resolve(name));
        log.append(1);
        return log;
    }

    /** Its feed is off, so it cannot start. */
    private TestLog createWithoutFeed(String name) {
        TestLog log = new TestLog(folder.resolve("lake").resolve(name));
        log.commit(TestLog.protocol(), TestLog.metadata("id", Map.of()));
        return log;
    }

    /** The first version that is published of each table that has started. */
    private Map<String, Long> starts() {
        Map<String, Long> starts = new HashMap<>();
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            admin.checkpoints(Optional.empty())
                    .forEach((table, checkpoint) -> checkpoint.ifPresent(found -> starts.put(
                            table.substring("s.d.".length()), found.lines().start())));
        }
        return starts;
    }

    private LatestDiscovery discovery() {
        return LatestDiscovery.allOf(rig.config()).get("s.d");
    }

    @Test
    void aTableThatIsCreatedWhileNoPublisherRunsIsPublishedFromItsFirstCommit() {
        publish.put("rows", Map.of());
        new RandomTable(folder.resolve("lake/old"), 1).append(2);
        assertThat(rig.once()).isEmpty();

        new RandomTable(folder.resolve("lake/new"), 2).append(3);
        create("../listed");
        rig.publish("listed", "from", "latest");
        assertThat(rig.once()).isEmpty();

        assertThat(starts()).isEqualTo(Map.of("old", 2L, "new", 0L, "listed", 2L));
        assertThat(rig.read(rig.topic("new") + ".rows")).hasSize(3);
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            assertThat(List.of("old", "new", "listed"))
                    .map(admin::startOf)
                    .containsExactly(Start.LATEST, Start.EARLIEST, Start.LATEST);
        }
    }

    @Test
    void anEmptyFirstListingCountsToo() {
        assertThat(rig.once()).isEmpty();
        create("new");

        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("new", 0L));
    }

    @Test
    void aTableThatCouldNotStartOrWasExcludedStaysOld() {
        TestLog stopped = createWithoutFeed("stopped");
        create("x_old");
        discover.put("exclude", List.of("x_*"));
        assertThat(rig.once()).extracting(FeedStatus::table).containsExactly("s.d.stopped");

        stopped.commit(TestLog.metadata("id", TestLog.FEED_ON));
        create("x_new");
        discover.remove("exclude");

        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("stopped", 2L, "x_old", 2L, "x_new", 0L));
    }

    @Test
    void publishersThatStartTogetherAgreeAndStoreOneListing() {
        rig.publisher.put("checkpointPartitions", 4);
        discover.put("intervalSeconds", 1);
        List.of("a", "b", "c").forEach(this::create);
        List<Publisher> running = List.of(rig.start(), rig.start(), rig.start());
        await().ignoreExceptions().until(() -> starts().size() == 3);

        rig.stop(running.get(0));
        List.of("d", "e", "f").forEach(this::create);
        rig.start();

        await().untilAsserted(() ->
                assertThat(starts()).isEqualTo(Map.of("a", 2L, "b", 2L, "c", 2L, "d", 0L, "e", 0L, "f", 0L)));
        assertThat(rig.read(rig.name + ".checkpoints"))
                .filteredOn(record -> record.key().contains("/"))
                .hasSize(1);
    }

    @Test
    void aListingThatWaitsForKafkaStaysAsItWasTaken() throws IOException {
        create("old");
        try (Relay kafka = new Relay(URI.create("kafka://" + rig.kafka.get("bootstrap.servers")));
                Rig cutOff = new Rig(folder, kafka.url().substring("kafka://".length()))) {
            cutOff.schema.put("discover", discover);
            cutOff.publisher.put("name", rig.name);
            cutOff.kafka.put("request.timeout.ms", "2000");
            Config config = cutOff.config();
            kafka.cut();
            try (Cluster cluster = new Cluster(config);
                    Lake lake = new Lake(HeapPlan.forReading());
                    FirstListings listings = new FirstListings(cluster, () -> {})) {
                listings.follow(lake.read(config));
                assertThatThrownBy(listings::requireStored)
                        .hasFieldOrPropertyWithValue("code", ErrorCode.KAFKA_UNAVAILABLE);

                create("new");
                kafka.mend();
                await().ignoreExceptions().untilAsserted(listings::requireStored);
            }
        }

        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("old", 2L, "new", 0L));
    }

    /** The earlier releases stored no listing. Here a publisher with another {@code from} stands for one. */
    @Test
    void afterAnUpgradeATableIsNewIfItIsYoungerThanTheCheckpoints() {
        create("published");
        TestLog stopped = createWithoutFeed("stopped");
        publish.put("from", 0);
        assertThat(rig.once()).extracting(FeedStatus::table).containsExactly("s.d.stopped");

        stopped.commit(TestLog.metadata("id", TestLog.FEED_ON));
        create("new");
        publish.put("from", "latest");

        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("published", 0L, "stopped", 2L, "new", 0L));
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // flush() waits for the send.
    void aLargeListingIsStoredOnceAndWhollyAlsoAfterAWriterHasDied() {
        Set<String> names = IntStream.range(0, 100_000)
                .mapToObj(table -> FirstListing.digest("t" + table))
                .collect(toSet());
        Map<String, FirstListing> first = Map.of(StoredListings.keyOf(discovery()), new FirstListing(names, null));
        String key = StoredListings.keyOf(discovery());
        try (Cluster cluster = new Cluster(rig.config());
                Producer<String, byte[]> dead = cluster.clients().transactionalProducer(rig.name + "-listings")) {
            dead.initTransactions();
            dead.beginTransaction();
            byte[] empty = "{\"format\":1,\"parts\":1,\"names\":[]}".getBytes(UTF_8);
            dead.send(new ProducerRecord<>(cluster.ensureCheckpointTopic().name(), 0, key + 0, empty));
            dead.flush();

            assertThat(StoredListings.storeIfAbsent(cluster, first).equals(first))
                    .isTrue();
            assertThat(StoredListings.storeIfAbsent(cluster, Map.of(key, new FirstListing(Set.of(), null)))
                            .equals(first))
                    .isTrue();
        }

        // The publisher that stored it has ended before any table started.
        List.of("t0", "t99999", "t100000").forEach(this::create);
        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("t0", 2L, "t99999", 2L, "t100000", 0L));
    }

    @Test
    void theStoredFormatOpensAndAnotherStopsOnlyTablesThatHaveNotStarted() throws Exception {
        // This is the start of the SHA-256 of "old".
        store("{\"format\":1,\"parts\":1,\"publishedSinceMillis\":null,\"names\":[\"cba06b5736faf67e\"]}");
        create("old");
        create("new");
        assertThat(rig.once()).isEmpty();
        assertThat(starts()).isEqualTo(Map.of("old", 2L, "new", 0L));

        store("{\"format\":2}");
        create("later");
        Publisher running = rig.start();

        assertThat(rig.awaitState(running, "later", State.STOPPED).problem().message())
                .contains("/listing/s.d/", "another 'from'");
        rig.awaitState(running, "old", State.CURRENT);
    }

    private void store(String value) throws Exception {
        try (Cluster cluster = new Cluster(rig.config());
                Producer<String, String> producer =
                        new KafkaProducer<>(rig.kafka, new StringSerializer(), new StringSerializer())) {
            String key =
                    "/listing/s.d/" + FirstListing.digest(folder.resolve("lake").toString()) + "/0";
            producer.send(new ProducerRecord<>(cluster.ensureCheckpointTopic().name(), 0, key, value))
                    .get();
        }
    }
}

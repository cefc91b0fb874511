package io.deltafeed.services;

import static io.deltafeed.testkit.OldBroker.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.OldBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.DescribeConfigsRequest;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.ProduceRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real broker, made to refuse what the documents of managed services, and reports of their users, say they refuse. */
class ManagedServicesTest {
    private static final String COMPACT = "cleanup.policy=compact";
    private static final String DELETE = "cleanup.policy=delete";
    private static final String SEGMENT = " segment.bytes=52428800";
    private static final String RETENTION = " retention.ms=3600000";

    /** The proxy asks for no login, so this only tells deltafeed which service it talks to. */
    private static final String EVENT_HUBS_LOGIN = "  sasl.jaas.config: org.apache.kafka.common.security.plain"
            + ".PlainLoginModule required username=\"$ConnectionString\" password=\"dummy\";\n";

    private static EmbeddedBroker broker;
    private static Admin admin;

    @TempDir
    Path folder;

    @AutoClose
    OldBroker proxy;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data, Map.of("create.topic.policy.class.name", ServicePolicies.class.getName()));
        admin = Admin.create(Map.of("bootstrap.servers", broker.adminServers()));
    }

    @AfterAll
    static void stopKafka() {
        admin.close();
        broker.close();
    }

    @BeforeEach
    void startProxy() throws IOException {
        proxy = new OldBroker(broker.bootstrapServers());
    }

    @Test
    void confluentCloudGetsEverySetting() throws Exception {
        Installation confluent = new Installation(folder, "confluent", kafka(broker.bootstrapServers()));
        confluent.rows = "{}";

        confluent.assertPublishes();

        assertThat(settingsOfTopics("confluent"))
                .containsOnly(
                        entry("checkpoints", COMPACT + SEGMENT),
                        entry("status", COMPACT + SEGMENT),
                        entry("rows1-cursors-changelog", COMPACT + SEGMENT),
                        entry("rows1-ticks", DELETE + RETENTION + SEGMENT),
                        entry("s.d.t", DELETE),
                        entry("s.d.t.rows", DELETE));
    }

    @Test
    void mskServerlessGetsNoSegmentSize() throws Exception {
        proxy.refusal = request -> describesABroker(request) ? Errors.INVALID_REQUEST : Errors.NONE;
        Installation msk = throughProxy("msk", "");
        assertThat(msk.run("check", "--all").out().lines())
                .filteredOn(line -> line.startsWith("ok") && line.contains("without segment.bytes"))
                .hasSize(4);
        assertThat(settingsOfTopics("msk")).isEmpty();

        msk.assertPublishes();

        assertThat(settingsOfTopics("msk"))
                .containsOnly(
                        entry("checkpoints", COMPACT),
                        entry("status", COMPACT),
                        entry("rows1-cursors-changelog", COMPACT),
                        entry("rows1-ticks", DELETE + RETENTION),
                        entry("s.d.t", DELETE),
                        entry("s.d.t.rows", COMPACT));
    }

    @Test
    void redpandaServerlessGetsNoShortRetention() throws Exception {
        // Before version 8, a topic's description cannot say what the client may do with the topic.
        proxy.newest = Map.of(ApiKeys.METADATA, 7);

        throughProxy("redpanda", "").assertPublishes();

        assertThat(settingsOfTopics("redpanda"))
                .contains(entry("checkpoints", COMPACT + SEGMENT), entry("rows1-ticks", DELETE + SEGMENT));
    }

    @Test
    void aTopicConfigIsAppliedAndLaterComparedWithTheTopic() throws Exception {
        Installation own = new Installation(folder, "own", kafka(broker.bootstrapServers()));
        own.rows =
                "{keys: [id], topicConfig: {min.cleanable.dirty.ratio: 0.10, preallocate: FALSE, segment.ms: 600000}}";

        own.assertPublishes();
        assertThat(settingsOfTopics("own").get("s.d.t.rows")).contains(COMPACT, "dirty.ratio=0.1", "segment.ms=600000");
        assertThat(own.run("check").out()).doesNotContain("topicConfig");

        own.rows = "{keys: [id], topicConfig: {segment.ms: 900000, segmnt.bytes: 1}}";
        assertThat(own.run("check").out())
                .contains(
                        "segment.ms is 600000, not 900000",
                        "no setting called segmnt.bytes",
                        "--topic own.s.d.t.rows --add-config segment.ms=900000");
    }

    @ParameterizedTest
    @CsvSource({"redpanda-own, retention.ms, does not take this", "misspelt, retension.ms, Unknown topic config"})
    void aRefusedTopicConfigStopsTheTableAndIsNeverLeftOut(String name, String setting, String reason)
            throws Exception {
        Installation refused = new Installation(folder, name, kafka(broker.bootstrapServers()));
        refused.rows = "{topicConfig: {" + setting + ": 3600000}}";

        assertThat(refused.failures()).singleElement().asString().contains(setting + "=3600000", reason);
        assertThat(refused.run("publish", "--once").status()).isOne();

        assertThat(refused.run("status").out()).contains("TOPIC_UNUSABLE", reason);
        assertThat(settingsOfTopics(name)).doesNotContainKey("s.d.t.rows");
    }

    @Test
    void compactionIsNeverGivenUp() throws Exception {
        Installation freight = new Installation(folder, "freight", kafka(broker.bootstrapServers()));

        assertThat(freight.failures())
                .allSatisfy(line -> assertThat(line).contains("with " + COMPACT, "does not take this cleanup.policy"))
                .map(line -> line.substring(0, line.indexOf(':')))
                .containsExactly(
                        "FAIL  topic freight.checkpoints",
                        "FAIL  topic freight.rows1-cursors-changelog",
                        "FAIL  topic freight.s.d.t.rows");
        Result published = freight.run("publish", "--once");

        assertThat(published.status()).isOne();
        assertThat(settingsOfTopics("freight")).doesNotContainKeys("checkpoints", "rows1-cursors-changelog");
    }

    @Test
    void checkNamesAReplicationFactorThatIsRefused() {
        Installation replicated = new Installation(folder, "replicated", kafka(broker.bootstrapServers()));
        replicated.morePublisherSettings = "replicationFactor: 2";

        assertThat(replicated.failures()).isNotEmpty().allMatch(line -> line.contains("publisher.replicationFactor 2"));
    }

    @Test
    void checkFindsCursorsThatRetentionWouldDelete() throws Exception {
        admin.createTopics(List.of(new NewTopic("expiring.rows1-cursors-changelog", 1, (short) 1)))
                .all()
                .get();

        assertThat(new Installation(folder, "expiring", kafka(broker.bootstrapServers())).failures())
                .singleElement()
                .asString()
                .contains("Retention would delete the cursors")
                .endsWith("--topic expiring.rows1-cursors-changelog --add-config " + COMPACT);
    }

    @Test
    void eventHubsWithTransactionsNeedsOnlyItsLogin() {
        actAsEventHubs(Map.of());

        throughProxy("premium", EVENT_HUBS_LOGIN).assertPublishes();
    }

    @Test
    void checkNamesTheTransactionsThatEventHubsStandardLacks() {
        actAsEventHubs(Map.of(
                ApiKeys.INIT_PRODUCER_ID, 1,
                ApiKeys.ADD_PARTITIONS_TO_TXN, ABSENT,
                ApiKeys.ADD_OFFSETS_TO_TXN, ABSENT,
                ApiKeys.END_TXN, ABSENT,
                ApiKeys.TXN_OFFSET_COMMIT, ABSENT));

        assertThat(throughProxy("standard", EVENT_HUBS_LOGIN).failures())
                .singleElement()
                .asString()
                .contains("lack transactions", "AddPartitionsToTxn, EndTxn", "Premium");
    }

    @Test
    void checkNamesTransactionsThatAreOfferedAndThenRefused() {
        proxy.refusal = request ->
                request instanceof InitProducerIdRequest init && init.data().transactionalId() != null
                        ? Errors.INVALID_REQUEST
                        : Errors.NONE;

        assertThat(throughProxy("refusing", "").failures())
                .singleElement()
                .asString()
                .contains("transactional id refusing-check", "Premium");
    }

    @Test
    void checkNamesEachAdminCallThatIsMissingAndTransactionsTooOldForRows() {
        proxy.newest =
                Map.of(ApiKeys.TXN_OFFSET_COMMIT, 2, ApiKeys.DESCRIBE_CONFIGS, ABSENT, ApiKeys.DESCRIBE_GROUPS, ABSENT);

        assertThat(throughProxy("sparse", "").failures())
                .satisfiesExactly(
                        line -> assertThat(line).contains("rows", "TxnOffsetCommit version 3"),
                        line -> assertThat(line).contains("admin calls", "DescribeConfigs, DescribeGroups"));
    }

    @Test
    void checkAsksForTopicsThatTheClusterCannotCreate() {
        proxy.newest = Map.of(ApiKeys.CREATE_TOPICS, ABSENT);

        assertThat(throughProxy("fixed", "").failures())
                .hasSize(5)
                .allSatisfy(line -> assertThat(line).contains("CREATE_TOPICS", "Create the topic yourself"));
    }

    /** The versions are those that the Standard tier has been seen to offer. */
    private void actAsEventHubs(Map<ApiKeys, Integer> lacking) {
        Map<ApiKeys, Integer> newest = new HashMap<>(Map.of(ApiKeys.PRODUCE, 7, ApiKeys.FETCH, 6, ApiKeys.METADATA, 5));
        newest.putAll(lacking);
        proxy.newest = newest;
        proxy.refusal = request -> {
            if (request instanceof ProduceRequest produce && !hasOnlyGzip(produce)) {
                return Errors.UNSUPPORTED_FOR_MESSAGE_FORMAT;
            }
            return describesABroker(request) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.NONE;
        };
    }

    private static boolean hasOnlyGzip(ProduceRequest request) {
        return request.data().topicData().stream()
                .flatMap(topic -> topic.partitionData().stream())
                .map(partition ->
                        ((MemoryRecords) partition.records()).firstBatch().compressionType())
                .allMatch(Set.of(CompressionType.NONE, CompressionType.GZIP)::contains);
    }

    private static boolean describesABroker(AbstractRequest request) {
        return request instanceof DescribeConfigsRequest describe
                && describe.data().resources().get(0).resourceType() == ConfigResource.Type.BROKER.id();
    }

    private Installation throughProxy(String name, String moreProperties) {
        return new Installation(folder, name, kafka(proxy.address()) + moreProperties);
    }

    private static String kafka(String servers) {
        return "kafka:\n  bootstrap.servers: " + servers + "\n";
    }

    /** The settings with which each topic of a publisher was created, by the rest of the topic's name. */
    private static Map<String, String> settingsOfTopics(String publisher) throws Exception {
        List<ConfigResource> topics = admin.listTopics().names().get().stream()
                .filter(name -> name.startsWith(publisher + "."))
                .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                .toList();
        Map<String, String> settings = new TreeMap<>();
        admin.describeConfigs(topics)
                .all()
                .get()
                .forEach((topic, config) -> settings.put(
                        topic.name().substring(publisher.length() + 1),
                        config.entries().stream()
                                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                                .map(entry -> entry.name() + "=" + entry.value())
                                .sorted()
                                .collect(Collectors.joining(" "))));
        return settings;
    }
}

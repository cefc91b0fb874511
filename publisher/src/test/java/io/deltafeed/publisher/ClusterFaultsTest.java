package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.SecuredBroker;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.internals.SecurityUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a broker of its own, with SASL and ACLs, that can be stopped. */
class ClusterFaultsTest {
    private static final String PASSWORD = "correct-horse";

    static EmbeddedBroker broker;
    static Admin root;

    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeAll
    static void startBroker(@TempDir Path data) {
        broker = EmbeddedBroker.start(data, SecuredBroker.settings(Map.of("deltafeed", PASSWORD)));
        root = Admin.create(Map.of("bootstrap.servers", broker.adminServers()));
    }

    @AfterAll
    static void stopBroker() {
        root.close();
        broker.close();
    }

    @BeforeEach
    void logIn() {
        rig = new Rig(folder, broker.bootstrapServers());
        rig.kafka.putAll(SecuredBroker.login("deltafeed", PASSWORD));
    }

    private static void acl(AclPermissionType permission, ResourceType type, String prefix, AclOperation... operations)
            throws Exception {
        ResourcePattern resources = new ResourcePattern(type, prefix, PatternType.PREFIXED);
        List<AclBinding> acls = Stream.of(operations)
                .map(operation ->
                        new AclBinding(resources, new AccessControlEntry("User:deltafeed", "*", operation, permission)))
                .toList();
        root.createAcls(acls).all().get();
        Rig.await()
                .until(() -> root.describeAcls(acls.get(acls.size() - 1).toFilter())
                                .values()
                                .get()
                                .size()
                        == 1);
    }

    /** Those of docs/kafka.md, but for creating topics. */
    private void allowPublishing() throws Exception {
        allowTopics(rig.name + ".", AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);
        acl(AclPermissionType.ALLOW, ResourceType.GROUP, rig.name, AclOperation.READ);
        acl(AclPermissionType.ALLOW, ResourceType.TRANSACTIONAL_ID, rig.name + "-", AclOperation.WRITE);
    }

    private static void allowTopics(String prefix, AclOperation... operations) throws Exception {
        acl(AclPermissionType.ALLOW, ResourceType.TOPIC, prefix, operations);
    }

    /** Does what the message's kafka-acls.sh command would. */
    private static void allowAsTold(String message) throws Exception {
        allowTopics(
                message.replaceFirst(".* --topic (\\S+) .*", "$1"),
                Pattern.compile("--operation (\\w+)")
                        .matcher(message)
                        .results()
                        .map(told -> SecurityUtils.operation(told.group(1)))
                        .toArray(AclOperation[]::new));
    }

    private void assertOnceFails(ErrorCode code, String... words) {
        assertThatThrownBy(rig::once)
                .isInstanceOfSatisfying(
                        DeltafeedException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
                .hasMessageContainingAll(words)
                .hasMessageNotContaining(PASSWORD);
    }

    @Test
    void aDeniedTopicStopsItsTableAloneUntilItIsAllowed() throws Exception {
        allowPublishing();
        allowTopics(rig.name + ".", AclOperation.CREATE);
        rig.create("healthy");
        rig.create("unseen", "topic", "unseen");
        rig.create("unwritten", "topic", "unwritten");
        allowTopics("unwritten", AclOperation.READ, AclOperation.DESCRIBE_CONFIGS, AclOperation.CREATE);

        List<FeedStatus> stopped = rig.once();
        assertThat(stopped)
                .allSatisfy(failed ->
                        assertThat(failed.problem().message()).contains("does not allow", "--topic " + failed.topic()))
                .map(FeedStatus::table)
                .containsExactly("s.d.unseen", "s.d.unwritten");
        assertThat(rig.lines("healthy")).isEqualTo(rig.changes("healthy", 0));

        for (FeedStatus failed : stopped) {
            allowAsTold(failed.problem().message());
        }
        assertThat(rig.once()).isEmpty();
        assertThat(rig.lines("unwritten")).isEqualTo(rig.changes("unwritten", 0));
    }

    @Test
    void rowsNeedTheirOwnTransactionalIdsAndADeniedTopicStopsOneTablesRows() throws Exception {
        allowTopics(rig.name + ".", AclOperation.CREATE);
        allowPublishing();
        allowTopics("no-rows", AclOperation.READ, AclOperation.DESCRIBE_CONFIGS, AclOperation.CREATE);
        for (String table : List.of("healthy", "denied")) {
            new RandomTable(folder.resolve(table), 0).append(3);
        }
        rig.publish("healthy", "rows", Map.of());
        rig.publish("denied", "rows", Map.of("topic", "no-rows"));
        assertOnceFails(ErrorCode.KAFKA_DENIED, "publish rows");

        acl(AclPermissionType.ALLOW, ResourceType.TRANSACTIONAL_ID, rig.name + ".rows", AclOperation.WRITE);
        List<FeedStatus> stopped = rig.once();
        assertThat(stopped).singleElement().satisfies(failed -> {
            assertThat(failed.id()).hasToString("s.d.denied (rows)");
            assertThat(failed.problem().message()).contains("does not allow", "no-rows");
        });
        assertThat(rig.read(rig.topic("healthy") + ".rows")).hasSize(3);

        allowAsTold(stopped.get(0).problem().message());

        assertThat(rig.once()).isEmpty();
        assertThat(rig.read("no-rows")).hasSize(3);
    }

    @Test
    void whereCreatingIsNotAllowedTopicsAreUsedAsTheyAre() throws Exception {
        allowPublishing();
        rig.create("t");
        assertOnceFails(ErrorCode.KAFKA_DENIED, "create the topic " + rig.name + ".checkpoints");

        NewTopic checkpoints =
                new NewTopic(rig.name + ".checkpoints", 2, (short) 1).configs(Map.of("cleanup.policy", "compact"));
        root.createTopics(List.of(checkpoints, new NewTopic(rig.topic("t"), 3, (short) 1)))
                .all()
                .get();
        assertThat(rig.once()).isEmpty();
        assertThat(rig.lines("t")).isEqualTo(rig.changes("t", 0));
    }

    @Test
    void aCheckpointTopicThatExpiresIsRefused() throws Exception {
        allowPublishing();
        rig.create("t");
        root.createTopics(List.of(new NewTopic(rig.name + ".checkpoints", 1, (short) 1)))
                .all()
                .get();

        assertOnceFails(ErrorCode.TOPIC_UNUSABLE, "Retention", "cleanup.policy=compact");
    }

    @Test
    void aBadLoginIsNamedWithoutItsPassword() {
        rig.create("t");
        rig.kafka.putAll(SecuredBroker.login("nobody", PASSWORD));
        assertOnceFails(ErrorCode.KAFKA_DENIED, "Authentication failed");

        rig.kafka.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required " + PASSWORD + ";");
        assertOnceFails(ErrorCode.INVALID_CONFIGURATION, "kafka:");
    }

    @ParameterizedTest
    @CsvSource({
        "acks, 1",
        "enable.idempotence, false",
        "transactional.id, mine",
        "consumer.isolation.level, read_uncommitted"
    })
    void aPropertyThatWouldBreakTheGuaranteeIsRefused(String key, String value) {
        rig.create("t");
        rig.kafka.put(key, value);

        assertOnceFails(ErrorCode.INVALID_CONFIGURATION, key, "exactly once");
    }

    @Test
    void kafkaDownIsNamedAndPublishingGoesOnWhenItIsBack() throws Exception {
        allowPublishing();
        allowTopics(rig.name + ".", AclOperation.CREATE);
        TestLog log = rig.create("t");
        rig.kafka.putAll(Map.of("request.timeout.ms", "2000", "max.block.ms", "2000"));
        Publisher running = rig.start();
        rig.awaitState(running, "t", State.CURRENT);

        broker.stop();
        try {
            log.append(1);
            assertOnceFails(ErrorCode.KAFKA_UNAVAILABLE, broker.bootstrapServers(), "does not answer");
            rig.awaitState(running, "t", State.RETRYING);
        } finally {
            broker.restart();
        }

        rig.awaitLines("t", rig.changes("t", 0));
    }
}

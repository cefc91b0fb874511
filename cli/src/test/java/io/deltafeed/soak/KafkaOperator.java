package io.deltafeed.soak;

import io.deltafeed.core.Threads;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder;

/** What a cluster's operator may do to a publisher. */
public final class KafkaOperator implements AutoCloseable {
    /** With these, anybody may use a topic until it has an ACL. */
    static final Map<String, String> BROKER_SETTINGS = Map.of(
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found", "true",
            "principal.builder.class", UserOfListener.class.getName(),
            "super.users", "User:operator");

    /** Whoever comes over one of the {@link RelayedListeners} links is the publisher, so nobody has to log in. */
    public static final class UserOfListener extends DefaultKafkaPrincipalBuilder {
        public UserOfListener() {
            super(null, null);
        }

        @Override
        public KafkaPrincipal build(AuthenticationContext connection) {
            return new KafkaPrincipal(
                    KafkaPrincipal.USER_TYPE, connection.listenerName().startsWith("LINK") ? "publisher" : "operator");
        }
    }

    private final Admin admin;

    KafkaOperator(String servers) {
        this.admin = Admin.create(Map.of("bootstrap.servers", servers));
    }

    /** All clients of the publisher share it. Null removes it. */
    void setQuota(Double bytesPerSecond) {
        setQuota(Map.of(ClientQuotaEntity.USER, "publisher"), bytesPerSecond);
    }

    void setQuotaOfEachClient(double bytesPerSecond) {
        setQuota(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null), bytesPerSecond);
    }

    private void setQuota(Map<String, String> clients, Double bytesPerSecond) {
        Threads.join(admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                        new ClientQuotaEntity(clients),
                        List.of(new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond)))))
                .all());
    }

    /** Null goes back to the default. */
    void alter(String topic, String setting, String value) {
        AlterConfigOp.OpType type = value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET;
        Threads.join(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(setting, value), type))))
                .all());
    }

    void delete(String topic) {
        Threads.join(admin.deleteTopics(List.of(topic)).all());
    }

    void fence(String transactionalId) {
        Threads.join(admin.fenceProducers(List.of(transactionalId)).all());
    }

    void forbidWriting(String topic) {
        Threads.join(admin.createAcls(rightsToRead(topic)).all());
    }

    void allowWriting(String topic) {
        Threads.join(admin.deleteAcls(
                        rightsToRead(topic).stream().map(AclBinding::toFilter).toList())
                .all());
    }

    /** The size of a topic on the broker with id 1. */
    long storedBytes(String topic) {
        return Threads.join(admin.describeLogDirs(List.of(1)).allDescriptions()).get(1).values().stream()
                .flatMap(folder -> folder.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().equals(topic))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
    }

    @Override
    public void close() {
        admin.close();
    }

    private static List<AclBinding> rightsToRead(String topic) {
        return Stream.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS)
                .map(operation -> new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                        new AccessControlEntry("User:publisher", "*", operation, AclPermissionType.ALLOW)))
                .toList();
    }
}

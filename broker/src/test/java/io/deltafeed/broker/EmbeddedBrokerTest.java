package io.deltafeed.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.testkit.SecuredBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
    @TempDir
    Path folder;

    @Test
    void keepsCommittedRecordsAndItsAddressAcrossARestart() throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("with space"))) {
            String servers = broker.bootstrapServers();
            try (var producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", servers, "transactional.id", "writer"),
                    new StringSerializer(),
                    new StringSerializer())) {
                producer.initTransactions();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("topic", "aborted")).get();
                producer.abortTransaction();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("topic", "committed")).get();
                producer.commitTransaction();
            }

            broker.restart();

            List<String> values = new ArrayList<>();
            try (var consumer = new KafkaConsumer<>(
                    Map.of(
                            "bootstrap.servers", servers,
                            "group.id", "reader",
                            "auto.offset.reset", "earliest",
                            "isolation.level", "read_committed"),
                    new StringDeserializer(),
                    new StringDeserializer())) {
                consumer.subscribe(List.of("topic"));
                while (values.isEmpty()) {
                    consumer.poll(Duration.ofSeconds(1)).forEach(record -> values.add(record.value()));
                }
            }
            assertThat(values).containsExactly("committed");
        }
    }

    @Test
    void aSecuredBrokerChecksPasswordsAndPermissions() throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, SecuredBroker.settings(Map.of("ann", "right")))) {
            assertThatThrownBy(() -> createTopic(broker.bootstrapServers(), SecuredBroker.login("ann", "wrong")))
                    .hasCauseInstanceOf(SaslAuthenticationException.class);
            assertThatThrownBy(() -> createTopic(broker.bootstrapServers(), SecuredBroker.login("ann", "right")))
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            createTopic(broker.adminServers(), Map.of());
        }
    }

    private static void createTopic(String servers, Map<String, String> login) throws Exception {
        Map<String, Object> properties = new HashMap<>(login);
        properties.put("bootstrap.servers", servers);
        try (Admin admin = Admin.create(properties)) {
            admin.createTopics(List.of(new NewTopic("topic", 1, (short) 1)))
                    .all()
                    .get();
        }
    }
}

package io.deltafeed.publisher.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.Releases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** This build finishes what each release left half published, with the records that the release would have sent. */
class ReleasesTest {
    private static final Pattern VERSION_OF_A_ROW =
            Pattern.compile("\"source\":\\{\"connector\":\"deltafeed\",\"table\":\"[^\"]+\",\"version\":(\\d+)");

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.deltafeed.testkit.Releases#recorded")
    void storedPositionsGoOnExactly(Path release, @TempDir Path brokerFolder) throws Exception {
        Archives.unpack(Files.newInputStream(release.resolve(Interruption.TABLES)), folder);
        Interruption[] tables = Json.MAPPER.readValue(release.resolve(Interruption.LIST), Interruption[].class);
        assertThat(tables).isNotEmpty();

        // Each release's positions name the same topics, so each has a broker of its own.
        try (EmbeddedBroker broker = EmbeddedBroker.start(brokerFolder);
                Rig rig = Interruption.rig(folder, broker.bootstrapServers())) {
            restore(tables, rig);

            assertThat(rig.once()).isEmpty();

            for (Interruption table : tables) {
                List<String> released = withMeantDifferences(Releases.readLines(table.following(release)));
                assertThat(Releases.withoutGainedFields(
                                Interruption.describe(rig.read(table.topic()), folder), released))
                        .as(table.name())
                        .isEqualTo(released);
            }
        }
    }

    /**
     * Two differences are meant. Each row record has a header with its version. And a version sends its deletes first, but
     * for the version that was interrupted, which must end in the release's own order.
     */
    private static List<String> withMeantDifferences(List<String> released) {
        Map<Long, List<String>> versions = new TreeMap<>();
        long version = 0;
        for (String record : released) {
            Matcher source = VERSION_OF_A_ROW.matcher(record);
            version = source.find() ? Long.parseLong(source.group(1)) : version;
            versions.computeIfAbsent(version, first -> new ArrayList<>())
                    .add(
                            record.contains("deltafeed.version=")
                                    ? record
                                    : record.replaceFirst("\t\t", "\tdeltafeed.version=" + version + "\t"));
        }
        versions.values().stream()
                .skip(1)
                .forEach(records -> records.sort(Comparator.comparing(
                        record -> !record.endsWith("\tnull") && !record.contains("\"op\":\"d\""))));
        return versions.values().stream().flatMap(List::stream).toList();
    }

    private static void restore(Interruption[] tables, Rig rig) throws Exception {
        try (Admin admin = rig.admin();
                Producer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", rig.kafka.get("bootstrap.servers")),
                        new StringSerializer(),
                        new StringSerializer())) {
            create(admin, Interruption.CHECKPOINT_TOPIC, "compact");
            create(admin, Interruption.STATE_TOPIC, "compact");
            for (Interruption table : tables) {
                table.configure(rig);
                String key = "s.d." + table.name();
                String checkpoint = createTarget(admin, table.checkpoint());
                producer.send(new ProducerRecord<>(Interruption.CHECKPOINT_TOPIC, key, checkpoint))
                        .get();
                for (Map.Entry<String, String> state : table.state().entrySet()) {
                    String value = state.getValue().equals(table.checkpoint())
                            ? checkpoint
                            : createTarget(admin, state.getValue());
                    producer.send(new ProducerRecord<>(Interruption.STATE_TOPIC, state.getKey(), value))
                            .get();
                }
            }
        }
    }

    /** Creates the topic that a position names. Returns the position with that topic's id, which no client can choose. */
    private static String createTarget(Admin admin, String position) throws Exception {
        JsonNode target = Json.MAPPER.readTree(position).required("target");
        String id = create(admin, target.required("topic").asString(), "delete");
        return position.replace(target.required("topicId").asString(), id);
    }

    private static String create(Admin admin, String topic, String cleanup)
            throws ExecutionException, InterruptedException {
        NewTopic wanted = new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", cleanup));
        return admin.createTopics(List.of(wanted)).topicId(topic).get().toString();
    }
}

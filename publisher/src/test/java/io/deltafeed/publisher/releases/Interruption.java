package io.deltafeed.publisher.releases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.rows.RowTopics;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A table that a release left in the middle of a version.
 *
 * @param location the table's folder within the release's archive
 * @param publish its settings, by their keys in the configuration
 * @param topic the one that holds only a part of the version
 * @param checkpoint as the release stored it
 * @param state what the release's topology stored for the table, by key: its cursor, and a copy of its checkpoint
 */
record Interruption(
        String name,
        String location,
        Map<String, Object> publish,
        String topic,
        String checkpoint,
        Map<String, String> state) {
    static final String LIST = "interruptions.json";
    static final String TABLES = "tables.tar.gz";

    /** Stored positions name their topics, and so the publisher. */
    static final String PUBLISHER = "released";

    static final String CHECKPOINT_TOPIC = PUBLISHER + ".checkpoints";
    static final String STATE_TOPIC = new RowTopics(PUBLISHER, 1).cursors();

    static Rig rig(Path folder, String servers) {
        Rig rig = new Rig(folder, servers);
        rig.publisher.put("name", PUBLISHER);
        // The default is for a machine that is not overloaded.
        rig.kafka.put("transaction.timeout.ms", "20000");
        return rig;
    }

    void configure(Rig rig) {
        rig.publish(name).putAll(Map.of("location", location, "publish", publish));
    }

    /** The file of the records that must follow in the topic. */
    Path following(Path release) {
        return release.resolve(name + ".following.gz");
    }

    /** Each record as a line, without what differs between two runs: the tables' folder, and the time of reading. */
    static List<String> describe(List<ConsumerRecord<String, String>> records, Path folder) {
        return records.stream()
                .map(record -> String.join(
                        "\t",
                        record.key(),
                        Stream.of(record.headers().toArray())
                                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                                .collect(joining(" ")),
                        String.valueOf(record.value())
                                .replace(folder.toUri().toString(), "FOLDER/")
                                .replaceFirst("(\"op\":\".\",\"ts_ms\":)\\d+", "$1NOW")))
                .toList();
    }
}

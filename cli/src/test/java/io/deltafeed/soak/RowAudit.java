package io.deltafeed.soak;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.RandomTable.Change;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;

/** Holds a topic of row events, which has one partition, to the changes that its table's writer made. */
public final class RowAudit {
    private record Tombstone(Change after) {}

    private record Found(long id, Object record) {}

    private final List<Object> found = new ArrayList<>();
    private final List<Found> ofVersion = new ArrayList<>();
    private Change last;

    private RowAudit() {}

    public static Audit of(RandomTable table, Deployment deployment, String name) {
        return read(deployment, deployment.rowsTopic(name)).against(table);
    }

    static RowAudit read(Deployment deployment, String topic) {
        RowAudit audit = new RowAudit();
        deployment.read(topic, audit::add);
        audit.endVersion();
        return audit;
    }

    /** The rows of a consumer that applies each event in turn, by id. */
    Map<Long, RandomRow> copy() {
        Map<Long, RandomRow> rows = new HashMap<>();
        for (Object record : found) {
            if (record instanceof Change change) {
                rows.compute(change.id(), (id, old) -> change.after());
            }
        }
        return rows;
    }

    Audit against(RandomTable table) {
        List<Object> expected = new ArrayList<>();
        for (long version = 0; version <= table.latestVersion(); version++) {
            for (Change change : table.changesAt(version)) {
                expected.add(change);
                if (change.after() == null) {
                    expected.add(new Tombstone(change));
                }
            }
        }
        return Audit.of(expected, found);
    }

    private void add(ConsumerRecord<String, String> record) {
        // A table without keys is audited only for its inserts.
        long id = record.key() == null
                ? Json.MAPPER.readTree(record.value()).requiredAt("/after/id").asLong()
                : Json.MAPPER.readTree(record.key()).required("id").asLong();
        if (record.value() == null) {
            ofVersion.add(new Found(id, new Tombstone(last != null && last.id() == id ? last : null)));
            return;
        }
        JsonNode event = Json.MAPPER.readTree(record.value());
        long version = event.requiredAt("/source/version").asLong();
        if (last != null && last.version() != version) {
            endVersion();
        }
        last = new Change(
                version,
                id,
                RandomRow.parse(event.required("before").toString()),
                RandomRow.parse(event.required("after").toString()));
        ofVersion.add(new Found(id, last));
    }

    /** Within a version, keys may come in any order. */
    private void endVersion() {
        ofVersion.stream().sorted(Comparator.comparingLong(Found::id)).forEach(each -> found.add(each.record()));
        ofVersion.clear();
    }
}

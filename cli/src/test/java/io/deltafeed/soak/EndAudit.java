package io.deltafeed.soak;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.RandomTable.Change;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import tools.jackson.databind.JsonNode;

/** Holds a table's {@code END} records to the changes that its writer made. Its rows topic has one partition. */
final class EndAudit {
    private record End(long version, long events, long inPartition, long tombstones) {}

    private EndAudit() {}

    /** @param moves how often the rows have started again at version 0, each time after some of the versions */
    static Audit of(RandomTable table, Deployment deployment, String name, int moves) {
        List<End> expected = LongStream.rangeClosed(0, table.latestVersion())
                .mapToObj(version -> {
                    List<Change> changes = table.changesAt(version);
                    return new End(
                            version,
                            changes.size(),
                            changes.size(),
                            changes.stream()
                                    .filter(change -> change.after() == null)
                                    .count());
                })
                .toList();
        Deque<List<End>> starts = new ArrayDeque<>(List.of(new ArrayList<>()));
        deployment.read(LiveTable.PROGRESS_TOPIC, record -> {
            JsonNode json = Json.MAPPER.readTree(record.value());
            if (record.key().endsWith("." + name)
                    && json.get("status").asString().equals("END")) {
                End end = new End(
                        json.get("version").asLong(),
                        json.get("event_count").asLong(),
                        json.at("/partitions/0").asLong(0),
                        json.at("/tombstones/0").asLong(0));
                if (end.version() == 0 && !starts.getLast().isEmpty() && starts.size() <= moves) {
                    starts.add(new ArrayList<>());
                }
                starts.getLast().add(end);
            }
        });
        Audit audit = Audit.of(expected, starts.removeLast());
        for (List<End> earlier : starts) {
            audit = audit.plus(Audit.of(expected.subList(0, Math.min(earlier.size(), expected.size())), earlier));
        }
        return audit;
    }
}

package io.deltafeed.connect;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasesTest} holds later builds to. Its name keeps it out of the ordinary build. */
class RecordRelease {
    private static final List<List<String>> CONNECTORS = List.of(
            List.of("key-change", "keys=id"),
            List.of("deletion-vectors", "keys=id", "feed=files", "unchanged=send", "envelope=flat", "from=8"),
            List.of("v2-checkpoint", "from=snapshot"),
            List.of("cleaned-log", "keys=id", "policy.mask.id=hash", "policy.hashKey=a-key", "policy.where=id > 1"));

    /** Of each connector, the first offset with each set of fields. */
    @Test
    void recordOffsets(@TempDir Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        for (List<String> connector : CONNECTORS) {
            String table = connector.get(0);
            List<String> properties = connector.subList(1, connector.size());
            Map<List<Object>, Map.Entry<Integer, Map<String, Object>>> byKind = new LinkedHashMap<>();
            try (FakeWorker worker = Interruption.workerOf(table, properties, folder)) {
                worker.runUntil(() -> {
                    Map<String, Object> offset = worker.offsets.getOrDefault(Interruption.PARTITION, Map.of());
                    if (!offset.isEmpty()) {
                        byKind.putIfAbsent(
                                Arrays.asList(offset.keySet(), offset.get("pass")),
                                Map.entry(worker.events.size(), offset));
                    }
                    return FakeWorker.isAt(offset, Interruption.latestVersionOf(table));
                });
                byKind.values()
                        .forEach(at -> lines.add(Json.MAPPER.writeValueAsString(new Interruption(
                                table,
                                properties,
                                at.getValue(),
                                Interruption.digestsOf(worker.events.subList(at.getKey(), worker.events.size()))))));
            }
        }
        Files.write(Releases.beingRecorded().resolve(Interruption.FILE), lines);
    }
}

package io.deltafeed.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A task goes on from each release's offsets with the records that the release gave. */
class ReleasesTest {
    static List<Interruption> interruptions() throws IOException {
        List<Interruption> all = new ArrayList<>();
        for (Path release : Releases.recorded()) {
            Files.readAllLines(release.resolve(Interruption.FILE))
                    .forEach(line -> all.add(Json.MAPPER.readValue(line, Interruption.class)));
        }
        return all;
    }

    @ParameterizedTest
    @MethodSource("interruptions")
    void anOffsetGoesOnExactly(Interruption recorded, @TempDir Path folder) {
        try (FakeWorker worker = Interruption.workerOf(recorded.table(), recorded.properties(), folder)) {
            // The mark makes the task show that it has read the offset, also where nothing follows.
            Map<String, Object> offset = new HashMap<>(recorded.offset());
            offset.put("stopped", "for the test");
            worker.offsets.put(Interruption.PARTITION, offset);

            worker.runUntil(() -> !worker.offsets.containsValue(offset))
                    .runTo(Interruption.latestVersionOf(recorded.table()));

            assertThat(Interruption.digestsOf(worker.events)).isEqualTo(recorded.following());
        }
    }
}

package io.deltafeed.publisher;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.ConfigReloader;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.PeopleTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectedFileTest {
    @Test
    void aTightenedPolicyHoldsThoughTheFileIsRejected(@TempDir Path folder) throws IOException {
        PeopleTable people = new PeopleTable(folder.resolve("people"), 1);
        people.append(3);
        try (Rig rig = new Rig(folder)) {
            Map<String, Object> table = rig.publish("people", "rows", Map.of());
            String rows = rig.topic("people") + ".rows";
            Publisher publisher = rig.start();
            Path file = Files.writeString(folder.resolve("deltafeed.yaml"), Json.MAPPER.writeValueAsString(rig.top));
            AtomicBoolean isRejected = new AtomicBoolean();
            await().ignoreExceptions().until(() -> rig.read(rows).size() == 3);
            await().ignoreExceptions().until(() -> !rig.lines("people").isEmpty());
            List<String> lines = rig.lines("people");

            try (ConfigReloader unused = ConfigReloader.watch(
                    file, rig.config(), publisher::reload, cause -> isRejected.set(cause.isPresent()))) {
                table.put("policy", Map.of("exclude", List.of("ssn")));
                Files.writeString(file, Json.MAPPER.writeValueAsString(rig.top).replaceFirst("\\{", "{\"prot\":1,"));
                await().untilTrue(isRejected);
                people.append(2);

                await().until(() -> rig.read(rows).size() == 5);
                assertThat(rig.read(rows).subList(0, 3))
                        .allMatch(record -> record.value().contains("\"ssn\""));
                assertThat(rig.read(rows).subList(3, 5))
                        .noneMatch(record -> record.value().contains("\"ssn\""));
                assertThat(rig.lines("people")).isEqualTo(lines);
            }
        }
    }
}

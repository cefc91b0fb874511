package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigReloaderTest {
    @Test
    void handsOnOnlyChangesThatAreGoodAndSettled(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("config.yaml"), "port: 1");
        List<Integer> ports = new ArrayList<>();
        try (ConfigReloader reloader = new ConfigReloader(
                file, Config.load(file), config -> ports.add(config.server().port()))) {
            for (String seen : List.of(
                    "port: 1 # only a comment",
                    "port: 1 # only a comment",
                    "port: 2",
                    "port: 22",
                    "port: 22",
                    "port: 22",
                    "port: bad",
                    "port: bad",
                    "port: 3",
                    "port: 3")) {
                Files.writeString(file, seen);
                reloader.poll();
            }
            Files.delete(file);
            reloader.poll();
        }

        assertThat(ports).containsExactly(22, 3);
    }
}

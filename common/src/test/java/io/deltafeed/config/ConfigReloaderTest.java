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
                file, Config.load(file), config -> ports.add(config.server().port()), rejection -> {})) {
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

    @Test
    void aRejectionLastsUntilTheFileIsGoodAgainEvenIfItIsThenUnchanged(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("config.yaml"), "port: 1");
        List<String> told = new ArrayList<>();
        try (ConfigReloader reloader =
                new ConfigReloader(file, Config.load(file), config -> {}, why -> told.add(why.orElse("in use")))) {
            for (String text : List.of("prot: 1", "port: 1", "deleted", "port: 1")) {
                Files.writeString(file, text);
                if (text.equals("deleted")) {
                    Files.delete(file);
                }
                for (int polls = 0; polls < 3; polls++) {
                    reloader.poll();
                }
            }
        }

        assertThat(told)
                .satisfiesExactly(
                        typo -> assertThat(typo).contains("'prot'"),
                        mended -> assertThat(mended).isEqualTo("in use"),
                        deleted -> assertThat(deleted).contains("config.yaml"),
                        restored -> assertThat(restored).isEqualTo("in use"));
    }
}

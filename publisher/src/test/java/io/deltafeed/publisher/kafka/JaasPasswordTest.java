package io.deltafeed.publisher.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JaasPasswordTest {
    @ParameterizedTest
    @ValueSource(strings = {"\"", "'"})
    void kafkaReadsAPasswordFromAFileAsItIs(String quote, @TempDir Path folder) throws IOException {
        String password = "a\\n\"b' c;\nd\\";
        Files.writeString(folder.resolve("password"), password + "\n");
        String yaml = "kafka:\n  sasl.jaas.config: Module required username=\"o'hara\" password=%s${file:password}%s;"
                .formatted(quote, quote);
        String line = Config.parse(yaml, folder.resolve("config.yaml"), Map.of())
                .kafka()
                .values()
                .get("sasl.jaas.config");

        JaasContext login = JaasContext.loadClientContext(Map.of("sasl.jaas.config", new Password(line)));

        assertThat(login.configurationEntries().get(0).getOptions())
                .isEqualTo(Map.of("username", "o'hara", "password", password));
    }
}

package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TokenCommandTest {
    @Test
    void whatItPrintsMakesARecipientWithThatToken() {
        String printed = Commands.run("token", "--name", "laptop").out();
        String token = printed.lines().toList().get(2).strip();
        String yaml = "recipients:\n- name: acme\n  shares: []\n" + printed.substring(printed.indexOf("  tokens:"));

        Config config = Config.parse(yaml, Path.of("deltafeed.yaml"), Map.of());

        assertThat(config.access().recipients().get(0).tokens())
                .containsExactly(new BearerToken(
                        BearerToken.hash(token), Optional.empty(), Optional.empty(), Optional.of("laptop")));
        assertThat(token).hasSizeGreaterThan(40);
        assertThat(Commands.run("token").out()).doesNotContain(token);
    }

    @Test
    void givesJsonAndRefusesANameThatWouldBreakTheFile() {
        JsonNode made = Json.MAPPER.readTree(Commands.run("token", "--json").out());

        assertThat(made.path("bearerTokenSha256").asString())
                .isEqualTo(BearerToken.hash(made.path("bearerToken").asString()).value());
        assertThat(Commands.run("token", "--name", "a\": b").status()).isEqualTo(2);
    }
}

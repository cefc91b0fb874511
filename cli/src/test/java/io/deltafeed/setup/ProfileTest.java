package io.deltafeed.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ProfileTest {
    private static final String RECIPIENTS =
            """
            publicUrl: https://share.example.com
            recipients:
              - name: acme
                shares: []
                tokens:
                  - {bearerToken: lasting, expirationTime: 2031-01-01}
                  - {bearerToken: ending, expirationTime: 2030-06-01}
              - {name: gone, shares: [], bearerToken: old, expirationTime: 2020-01-01}
              - {name: hashed, shares: [], bearerTokenSha256: %s}
            """.formatted(BearerToken.hash("hidden").value());

    @Test
    void holdsThePublicEndpointAndTheLongestLastingToken() {
        assertThat(profile(RECIPIENTS, "ACME", null)).isEqualTo(Json.MAPPER.readTree("""
                {"shareCredentialsVersion": 1, "endpoint": "https://share.example.com/delta-sharing",
                 "bearerToken": "lasting", "expirationTime": "2031-01-01T00:00:00Z"}"""));
    }

    @Test
    void withoutANameItIsTheAllSharesTokenOrNoGuess() {
        assertThat(token(RECIPIENTS + "authorization: {bearerToken: all}", null, null))
                .isEqualTo("all");
        assertThat(token("port: 8080", null, null)).isNotEmpty();
        assertThatThrownBy(() -> token(RECIPIENTS, null, null))
                .hasMessageContainingAll("Name a recipient", "acme, gone");
    }

    @Test
    void aHashedTokenMustBeGivenAndMatch() {
        assertThat(token(RECIPIENTS, "hashed", "hidden\n")).isEqualTo("hidden");
        assertThatThrownBy(() -> token(RECIPIENTS, "hashed", "wrong")).hasMessageContaining("Set DELTAFEED_TOKEN");
    }

    @Test
    void refusesAProfileThatCannotWork() {
        assertThatThrownBy(() -> token(RECIPIENTS, "gone", null)).hasMessageContaining("has expired");
        assertThatThrownBy(() -> token(RECIPIENTS, "acne", null)).hasMessageContaining("no recipient 'acne'");
        assertThatThrownBy(() -> token("port: 0", null, null)).hasMessageContaining("Set 'port' or 'publicUrl'");
    }

    private static String token(String yaml, String recipient, String givenToken) {
        return profile(yaml, recipient, givenToken).path("bearerToken").asString();
    }

    private static JsonNode profile(String yaml, String recipient, String givenToken) {
        return Json.MAPPER.readTree(Profile.json(
                Config.parse(yaml),
                Optional.ofNullable(recipient),
                Optional.ofNullable(givenToken),
                Instant.parse("2030-01-01T00:00:00Z")));
    }
}

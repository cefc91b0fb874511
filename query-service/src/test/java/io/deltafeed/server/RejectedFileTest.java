package io.deltafeed.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.testkit.PeopleTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that follows its file, as {@code deltafeed serve} does. */
class RejectedFileTest {
    private static final String TYPO = "prot: 1\n";

    @TempDir
    Path folder;

    private QueryService service;
    private ConfigReloader reloader;
    private volatile Optional<String> rejection = Optional.empty();

    private Client start(String yaml) throws IOException {
        new PeopleTable(folder.resolve("lake/people"), 1).append(3);
        Path file = Files.writeString(folder.resolve("deltafeed.yaml"), "port: 0\n" + yaml);
        Config loaded = Config.load(file);
        service = QueryService.start(loaded);
        reloader = ConfigReloader.watch(file, loaded, service::reload, cause -> rejection = cause);
        return new Client(service.config().server().endpointUrl(), "first-token", "lake");
    }

    private void saveRejected(String yaml) throws IOException {
        Files.writeString(folder.resolve("deltafeed.yaml"), "port: 0\n" + yaml);
        await().atMost(Duration.ofMinutes(1)).until(() -> rejection.isPresent());
    }

    @AfterEach
    void stop() {
        reloader.close();
        service.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tables: [{name: people, location: lake/people, %s}]",
                "discover: {location: lake, defaults: {%s}}"
            })
    void aRemovedTokenEndsAndATightenedPolicyHolds(String tables) throws IOException {
        String yaml =
                "authorization: {tokens: [%s]}\nshares: [{name: lake, schemas: [{name: default, " + tables + "}]}]\n";
        Client first = start(
                yaml.formatted("{bearerToken: first-token}, {bearerToken: second-token}", "accessModes: [url, rows]"));
        Client second = first.withToken("second-token");
        await().until(() ->
                first.capable(Client.DELTA).query("people", Map.of()).status() == 200);
        assertThat(second.rows("people", "snapshot=true").ok().text()).contains("ssn");

        saveRejected(yaml.formatted("{bearerToken: second-token}", "policy: {exclude: [ssn]}") + TYPO);

        first.get("/shares").refusal(401, "UNAUTHENTICATED");
        assertThat(second.query("people", Map.of()).invalid()).contains("only as rows");
        assertThat(second.rows("people", "snapshot=true").ok().text())
                .contains("\"id\"")
                .doesNotContain("ssn");
    }

    @Test
    void aPolicyThatHidesAKeyLetsNothingOut() throws IOException {
        String yaml =
                "shares: [{name: lake, schemas: [{name: default, tables: [{name: people, location: lake/people, keys: ssn, %s}]}]}]\n";
        Client client = start(yaml.formatted("accessModes: [rows]"));

        saveRejected(yaml.formatted("policy: {exclude: [ssn]}"));

        assertThat(client.rows("people", "snapshot=true").status()).isEqualTo(400);
    }

    @Test
    void aFileWithoutAnyTokenEndsThemAllAndOpensNothing() throws IOException {
        Client client = start("authorization: {bearerToken: first-token}\n");

        saveRejected("");

        client.get("/shares").refusal(401, "UNAUTHENTICATED");
        new Client(client.endpoint(), "lake", Map.of()).get("/shares").refusal(401, "UNAUTHENTICATED");
    }

    @Test
    void theMetricsOfAServerWithoutOtherTokensStayClosed() throws IOException {
        Client client = start("metrics: {bearerToken: first-token}\n");
        String metrics = service.config().server().listenerUrl() + "/actuator/prometheus";
        client.get(metrics).ok();

        saveRejected(TYPO);

        client.get(metrics).refusal(401, "UNAUTHENTICATED");
        Client.anonymous().get(metrics).refusal(401, "UNAUTHENTICATED");
    }
}

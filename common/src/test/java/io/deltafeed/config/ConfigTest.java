package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Secret;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Start;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.UnchangedRows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigTest {
    private static final Path FILE = Path.of("/etc/deltafeed/config.yaml");
    private static final String FULL = """
            version: 1
            host: 0.0.0.0
            port: 9090
            endpoint: /sharing
            publicUrl: https://share.example.com
            signingKey: ${KEY}
            authorization:
              bearerToken: hunter2-all
            recipients:
              - {name: acme, bearerToken: hunter2-acme, shares: [SALES], expirationTime: 2030-01-01T00:00:00Z}
            kafka:
              bootstrap.servers: [a:9092, b:9092]
              sasl:
                jaas.config: hunter2-jaas
            shares:
              - name: sales
                schemas:
                  - name: default
                    tables:
                      - name: orders
                        location: s3://lake/orders
                        historyShared: true
                        startVersion: 3
                        publish:
                          from: 5
                          rows: {keys: [id], columns: [ID, total], format: connect-json}
                      - name: 007
                        location: ../tables/spies
                        publish:
            """;

    static Config parse(String yaml) {
        return Config.parse(yaml, FILE, Map.of("KEY", "hunter2-key", "EMPTY", ""));
    }

    @Test
    void readsEverySection() {
        Config config = parse(FULL);

        assertThat(config.server().endpointUrl()).isEqualTo("https://share.example.com/sharing");
        assertThat(config.signingKey()).contains(new Secret("hunter2-key"));
        assertThat(config.kafka().values())
                .isEqualTo(Map.of("bootstrap.servers", "a:9092,b:9092", "sasl.jaas.config", "hunter2-jaas"));
        assertThat(config.publisher())
                .isEqualTo(new PublisherConfig(
                        "deltafeed",
                        "127.0.0.1",
                        8081,
                        Duration.ofMillis(250),
                        8,
                        Optional.empty(),
                        Duration.ofMinutes(5),
                        Optional.empty()));
        Recipient acme = config.access().recipients().get(1);
        assertThat(acme.shares()).containsExactly("sales");
        assertThat(acme.tokens().get(0).expirationTime()).contains(Instant.parse("2030-01-01T00:00:00Z"));
        PublishConfig orders =
                config.table("Sales.Default.ORDERS").orElseThrow().publish().orElseThrow();
        assertThat(orders.from()).isEqualTo(new Bound.Version(5));
        assertThat(orders.rows())
                .contains(new RowsConfig(
                        "deltafeed.sales.default.orders.rows",
                        1,
                        Map.of(),
                        List.of("id"),
                        List.of("ID", "total"),
                        EventForm.of(EventForm.Format.CONNECT_JSON),
                        DuplicateKeys.STOP,
                        UnchangedRows.AUTO,
                        true,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty()));
    }

    @Test
    void anEmptyPublishHasTheDefaultsAndPathsStartAtTheFile() {
        TableConfig spies = parse(FULL).tables().get(1);

        assertThat(spies.name()).isEqualTo(new TableName("sales", "default", "007"));
        assertThat(Path.of(spies.location()))
                .isEqualTo(Path.of("/etc/tables/spies").toAbsolutePath());
        assertThat(spies.publish())
                .contains(new PublishConfig(
                        "deltafeed.sales.default.007",
                        1,
                        Map.of(),
                        LineFormat.DELTA,
                        Feed.CHANGES,
                        Start.EARLIEST,
                        PublishConfig.Urls.SIGNED,
                        Optional.empty(),
                        true,
                        PublishConfig.Recover.STOP,
                        false));
    }

    @Test
    void aTildeIsTheHomeFolder() {
        assertThat(parse(FULL.replace("../tables", "~")).tables().get(1).location())
                .isEqualTo(Path.of(System.getProperty("user.home"), "spies").toString());
    }

    @Test
    void printsNoSecret() {
        assertThat(parse(FULL).toString()).contains("sasl.jaas.config").doesNotContain("hunter2");
    }

    static Stream<Named<UnaryOperator<String>>> waysToSaveIt() {
        return Stream.of(
                Named.of("byte-order mark", yaml -> "\uFEFF" + yaml),
                Named.of("CRLF", yaml -> yaml.replace("\n", "\r\n")),
                Named.of("quoted numbers", yaml -> yaml.replaceAll("(?m): (\\d+|true)$", ": \"$1\"")),
                Named.of("yes", yaml -> yaml.replace("true", "Yes")),
                Named.of("trailing slashes", yaml -> yaml.replaceAll("(/orders|/spies|/sharing|\\.com)\n", "$1/\n")),
                Named.of("trailing spaces", yaml -> yaml.replace("\n", "  \n")),
                Named.of("the endpoint in publicUrl", yaml -> yaml.replace(".com", ".com/sharing")),
                Named.of("a lone value for a list", yaml -> yaml.replace("[SALES]", "sales")),
                Named.of("a default for a variable", yaml -> yaml.replace("9090", "${PORT:-9090}")),
                Named.of("the older key", yaml -> yaml.replace("historyShared", "cdfEnabled")),
                Named.of(
                        "an anchor",
                        yaml -> "x-shared: &shared {historyShared: true, startVersion: 1}\n"
                                + yaml.replace("historyShared: true", "<<: *shared")));
    }

    @ParameterizedTest
    @MethodSource("waysToSaveIt")
    void meansTheSameHoweverItWasSaved(UnaryOperator<String> save) {
        assertThat(save.apply(FULL)).isNotEqualTo(FULL);
        assertThat(parse(save.apply(FULL))).isEqualTo(parse(FULL));
    }

    @Test
    void loadsEveryKeyOfTheReferenceServer() {
        Config config = parse("""
                version: 1
                shares:
                - name: "share1"
                  schemas:
                  - name: "schema1"
                    tables:
                    - name: "table1"
                      location: "wasbs://<container>@<account}.blob.core.windows.net/<path>"
                      id: "00000000-0000-0000-0000-000000000001"
                      historyShared: false
                      startVersion: 0
                authorization:
                  bearerToken: "token"
                ssl:
                  selfSigned: false
                  certificateFile: cert.pem
                  certificateKeyFile: key.pem
                  certificatePasswordFile: password.txt
                host: "localhost"
                port: 443
                endpoint: "/delta-sharing"
                preSignedUrlTimeoutSeconds: 900
                temporaryCredentialValiditySeconds: 1800
                deltaTableCacheSize: 10
                stalenessAcceptable: false
                evaluatePredicateHints: false
                evaluateJsonPredicateHints: false
                evaluateJsonPredicateHintsV2: true
                requestTimeoutSeconds: 45
                queryTablePageSizeLimit: 500
                queryTablePageTokenTtlMs: 60000
                refreshTokenTtlMs: 1000
                """);

        assertThat(config.server().endpointUrl()).isEqualTo("https://localhost:443/delta-sharing");
        assertThat(config.urlLifetime()).hasMinutes(15);
        assertThat(config.server().queries())
                .isEqualTo(new ServerConfig.Queries(
                        false, 500, Duration.ofMinutes(1), Duration.ofSeconds(1), Duration.ofMinutes(30)));
    }

    @Test
    void isOpenOnlyWithoutAnyWordOfTokens() {
        assertThat(parse("version: 1").access().open()).isTrue();
        assertThat(parse("recipients:").access().open()).isFalse();
    }
}

package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Lints and renders the Helm chart. {@link ImageRun} starts what it renders. */
@Tag("slow")
@EnabledIf(Chart.HELM_IS_INSTALLED)
class ChartTest {
    private static final List<String> COMPONENTS = List.of("query-service", "publisher");
    private static final String IMAGE = "image: deltafeed:test\n";
    private static final String CONFIG = """
            host: 0.0.0.0
            signingKey: a-key-that-no-message-quotes
            kafka: {bootstrap.servers: "kafka:9092"}
            """;
    private static final String EVERY_OPTION = IMAGE + """
            imagePullSecrets: [{name: registry}]
            secrets: [keys, "007"]
            spill: {size: 20Gi, storageClass: fast}
            serviceMonitor:
              enabled: true
              labels: {release: prometheus}
              token: {name: keys, key: metrics}
              tlsConfig: {serverName: share.example.com}
            serviceAccountName: reader
            env: [{name: ODD, value: "{{ .Release.Name }}\\n---\\n'a': \\"b\\" #"}]
            volumes: [{name: lake, persistentVolumeClaim: {claimName: lake}}]
            volumeMounts: [{name: lake, mountPath: /lake, readOnly: true}]
            podLabels: {version: "1.10", app.kubernetes.io/component: other}
            podAnnotations: {note: "no"}
            nodeSelector: {disk: ssd}
            tolerations: [{key: lake, operator: Exists}]
            """;

    @TempDir
    Path folder;

    @Test
    void lintsWithDefaultsAndWithEveryOption() throws IOException {
        for (String values : List.of(IMAGE, EVERY_OPTION)) {
            Result lint = Chart.helm(folder, CONFIG, values, "lint", "--strict", Chart.FOLDER);

            assertThat(lint.status()).as(lint.toString()).isZero();
        }
    }

    @Test
    void theRenderedConfigurationIsTheUsersTextAndPassesCheck() throws IOException {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"))) {
            String config = """
                    # Neither {{ .Release.Name }} nor the name 007 nor an empty key may change.
                    host: 0.0.0.0
                    publicUrl: https://share.example.com
                    signingKey: ${file:/run/secrets/keys/signing-key}
                    authorization: {bearerToken: "${file:/run/secrets/keys/token}"}
                    kafka: {bootstrap.servers: "%s"}
                    shares:
                      - name: 007
                        schemas:
                          - name: default
                            tables:
                              - name: orders
                                location: %s
                                publish:
                    """.formatted(broker.adminServers(), Corpus.unpack("orders", folder));
            Chart chart = Chart.render(folder, config, IMAGE + "secrets: [keys]");
            assertThat(chart.configuration()).isEqualTo(config);

            // The pod's mount is a folder here.
            String mount = chart.container("publisher")
                    .requiredAt("/volumeMounts/2/mountPath")
                    .asString();
            Path keys = Files.createDirectory(folder.resolve("keys"));
            Files.writeString(keys.resolve("signing-key"), "a-signing-key-for-this-test");
            Files.writeString(keys.resolve("token"), "a-token-for-this-test");
            Path file = Files.writeString(
                    folder.resolve("deltafeed.yaml"), chart.configuration().replace(mount, keys.toString()));
            Result check = Commands.run("check", "--all", "--config", file);

            assertThat(check.status()).as(check.toString()).isZero();
            assertThat(check.out()).contains("1 table (1 shared, 1 published)", "007.default.orders");
        }
    }

    @Test
    void theDefaultsAreSafeAndLetTheConfigurationReload() throws IOException {
        Chart chart = Chart.render(folder, CONFIG, IMAGE);

        assertThat(chart.names()).hasSize(7).noneMatch(name -> name.matches("(ConfigMap|ServiceMonitor)/.*"));
        for (String component : COMPONENTS) {
            JsonNode container = chart.container(component);
            assertThat(chart.pod(component).at("/securityContext/runAsNonRoot")).hasToString("true");
            assertThat(container.at("/securityContext/readOnlyRootFilesystem")).hasToString("true");
            assertThat(container.at("/resources/requests/ephemeral-storage")).hasToString("\"4Gi\"");
            assertThat(container.findValues("subPath")).isEmpty();
        }
        // A changed file restarts no pod.
        assertThat(Chart.render(folder, CONFIG + "# changed", IMAGE).object("Deployment/lake-publisher"))
                .isEqualTo(chart.object("Deployment/lake-publisher"));
    }

    @Test
    void eachSelectorFindsItsOwnServiceAndTextStaysText() throws IOException {
        Chart chart = Chart.render(folder, CONFIG, EVERY_OPTION);

        for (String component : COMPONENTS) {
            JsonNode labels = chart.object("Service/lake-" + component).requiredAt("/metadata/labels");
            JsonNode pod = chart.object("Deployment/lake-" + component).requiredAt("/spec/template");
            assertThat(labels.required("app.kubernetes.io/component").asString())
                    .isEqualTo(component);
            assertThat(pod.at("/metadata/labels").properties()).containsAll(labels.properties());
            assertThat(chart.object("Service/lake-" + component).at("/spec/selector"))
                    .isEqualTo(labels);
            for (String kind : List.of("Deployment", "PodDisruptionBudget", "ServiceMonitor")) {
                assertThat(chart.object(kind + "/lake-" + component).at("/spec/selector/matchLabels"))
                        .isEqualTo(labels);
            }
            assertThat(pod.at("/metadata/labels/version").stringValue()).isEqualTo("1.10");
            assertThat(pod.at("/metadata/annotations/note").stringValue()).isEqualTo("no");
            assertThat(pod.at("/spec/volumes/3/secret/secretName").stringValue())
                    .isEqualTo("007");
            assertThat(pod.at("/spec/containers/0/env/0/value").stringValue())
                    .isEqualTo("{{ .Release.Name }}\n---\n'a': \"b\" #");
        }
    }

    @Test
    void theQueryServiceRunsAloneOnTheFilesPortAndWithItsTls() throws IOException {
        Chart chart = Chart.render(
                folder,
                "{host: 0.0.0.0, port: 8443, signingKey: key, ssl: {selfSigned: true}}",
                IMAGE + "publisher: {enabled: false}");
        JsonNode container = chart.container("query-service");

        assertThat(chart.names()).noneMatch(name -> name.endsWith("publisher"));
        assertThat(container.at("/ports/0/containerPort").intValue()).isEqualTo(8443);
        assertThat(container.findValuesAsString("scheme")).hasSize(3).containsOnly("HTTPS");
    }

    @Test
    void thePublisherAloneNeedsNoHostOrKey() throws IOException {
        Chart chart = Chart.render(
                folder, "kafka: {bootstrap.servers: 'kafka:9092'}", IMAGE + "queryService: {enabled: false}");

        assertThat(chart.names())
                .contains("Deployment/lake-publisher")
                .noneMatch(name -> name.endsWith("query-service"));
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(CONFIG, "", "Set image"),
                arguments("", IMAGE, "--set-file config="),
                arguments(CONFIG + "shares: [", IMAGE, "not a YAML map"),
                arguments(CONFIG.replace("0.0.0.0", "127.0.0.1"), IMAGE, "host: 0.0.0.0"),
                arguments(CONFIG.replace("signingKey", "x-key"), IMAGE, "Write a signingKey"),
                arguments(CONFIG + "port: ${PORT}", IMAGE, "as a number"),
                arguments(CONFIG.replace("kafka: ", "x-kafka: "), IMAGE, "publisher.enabled"),
                arguments(CONFIG + "publisher: {host: localhost}", IMAGE, "Remove publisher.host"),
                arguments(CONFIG, IMAGE + "serviceMonitor: {enabled: true}", "serviceMonitor.token"),
                arguments(CONFIG, IMAGE + "publisher: {replica: 3}", "replica"),
                arguments(CONFIG, IMAGE + "secrets: [../etc]", "secrets"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeFailsWithItsRemedyAndQuotesNoSecret(String config, String values, String remedy) throws IOException {
        Result result = Chart.helm(folder, config, values, "template", "lake", Chart.FOLDER);

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(remedy).doesNotContain("no-message-quotes");
    }
}

package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** The objects that Helm renders from the project's chart. */
record Chart(List<JsonNode> objects) {
    static final String HELM_IS_INSTALLED = "io.deltafeed.cli.Chart#isHelmInstalled";
    static final String FOLDER = ComposeFile.PROJECT.resolve("chart").toString();

    static boolean isHelmInstalled() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "helm")));
    }

    /** Renders the release {@code lake}, and fails if Helm does. */
    static Chart render(Path folder, String config, String values) throws IOException {
        Result result = helm(folder, config, values, "template", "lake", FOLDER);
        assertThat(result.status()).as(result.err()).isZero();
        List<JsonNode> objects = new ArrayList<>();
        new Yaml().loadAll(result.out()).forEach(object -> objects.add(Json.MAPPER.valueToTree(object)));
        return new Chart(objects);
    }

    static Result helm(Path folder, String config, String values, String... command) throws IOException {
        Files.writeString(folder.resolve("config.yaml"), config);
        Files.writeString(folder.resolve("values.yaml"), values);
        List<String> line = new ArrayList<>(List.of("helm"));
        line.addAll(List.of(command));
        line.addAll(List.of("--values", "values.yaml", "--set-file", "config=config.yaml"));
        // Helm must not learn of any cluster of the user's.
        try (DeltafeedProcess helm = DeltafeedProcess.in(folder)
                .env("KUBECONFIG", folder.resolve("absent").toString())
                .startProgram(line)) {
            return helm.awaitExit();
        }
    }

    /** Each object as {@code kind/name}. */
    List<String> names() {
        return objects.stream().map(Chart::nameOf).toList();
    }

    JsonNode object(String kindAndName) {
        assertThat(names()).containsOnlyOnce(kindAndName);
        return objects.get(names().indexOf(kindAndName));
    }

    JsonNode pod(String component) {
        return object("Deployment/lake-" + component).requiredAt("/spec/template/spec");
    }

    JsonNode container(String component) {
        return pod(component).requiredAt("/containers/0");
    }

    String configuration() {
        String encoded =
                object("Secret/lake-config").requiredAt("/data/deltafeed.yaml").asString();
        return new String(Base64.getDecoder().decode(encoded), UTF_8);
    }

    private static String nameOf(JsonNode object) {
        return object.required("kind").asString() + "/"
                + object.requiredAt("/metadata/name").asString();
    }
}

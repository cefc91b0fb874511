package io.deltafeed.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** The outside programs that {@code interop/run} has installed, and the blocks of the recipes that they are held to. */
final class Programs {
    static final Path HOME = Path.of(System.getProperty("interop.programs"));
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Programs() {}

    static String conda(String program) {
        return HOME.resolve("conda/bin").resolve(program).toString();
    }

    /** Its standard output. It must succeed. */
    static String run(List<String> command) throws IOException, InterruptedException {
        Path errors = Files.createTempFile("interop", ".err");
        Process process =
                new ProcessBuilder(command).redirectError(errors.toFile()).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output + Files.readString(errors)).isZero();
        Files.delete(errors);
        return output;
    }

    /** The status, or 0 while nothing listens. */
    static int send(String method, String url, Map<?, ?> body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body)))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .handle((response, refused) -> response == null ? 0 : response.statusCode())
                .join();
    }

    /** The block of the recipes that has those words. */
    static String recipe(String words) throws IOException {
        return Pattern.compile("(?ms)^```\\w+\n(.*?)^```")
                .matcher(Files.readString(Path.of("../docs/recipes.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(words))
                .findFirst()
                .orElseThrow();
    }

    /** The recipe's lines for that converter, for keys and for values. */
    static String converterRecipe(String converter) throws IOException {
        String ofValues = recipe(converter).replace("http://localhost:8081", Apicurio.ADDRESS);
        return ofValues + ofValues.replace("value.", "key.");
    }

    static Map<String, String> properties(String lines) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(lines));
        return properties.stringPropertyNames().stream().collect(toMap(name -> name, properties::getProperty));
    }
}

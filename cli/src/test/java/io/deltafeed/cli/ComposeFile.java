package io.deltafeed.cli;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** The project's {@code docker-compose.yml}, with its variables filled in. */
final class ComposeFile {
    static final Path PROJECT = Path.of("..").toAbsolutePath().normalize();

    private final JsonNode services;

    ComposeFile(Map<String, String> variables) throws IOException {
        String text = Pattern.compile("\\$\\{(\\w+):-([^}]*)}")
                .matcher(Files.readString(PROJECT.resolve("docker-compose.yml")))
                .replaceAll(variable -> variables.getOrDefault(variable.group(1), variable.group(2)));
        services = Json.MAPPER.valueToTree(new Yaml().load(text)).required("services");
    }

    Iterable<String> services() {
        return services.propertyNames();
    }

    Map<String, String> environment(String service) {
        Map<String, String> environment = new LinkedHashMap<>();
        services.required(service)
                .required("environment")
                .forEachEntry((name, value) -> environment.put(name, value.asString()));
        return environment;
    }

    /** The properties that Kafka's image makes of its environment. */
    Map<String, String> brokerProperties() {
        Map<String, String> properties = new LinkedHashMap<>();
        environment("kafka")
                .forEach((name, value) -> properties.put(
                        name.substring("KAFKA_".length())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '.'),
                        value));
        return properties;
    }

    /** Empty if the service has no list at that JSON pointer. */
    List<String> list(String service, String pointer) {
        return services.required(service)
                .at(pointer)
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }
}

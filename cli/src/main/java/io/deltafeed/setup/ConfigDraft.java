package io.deltafeed.setup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.deltafeed.core.Json;
import io.deltafeed.core.SigningKey;
import io.deltafeed.schema.RowIds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** A first configuration, written as text because its comments are half of its use. */
public final class ConfigDraft {
    private ConfigDraft() {}

    /** With a fresh token and signing key. {@code kafka} is the bootstrap servers, if the tables are to be published. */
    public static String yaml(List<FoundTable> tables, Optional<String> kafka, List<String> keys) {
        StringBuilder yaml = new StringBuilder("""
                # deltafeed's configuration. It holds secrets: keep it private, or write ${NAME} for each
                # and set NAME in the environment. 'deltafeed check' tries it.
                version: 1
                host: 127.0.0.1   # 0.0.0.0 serves other machines too; then also set publicUrl
                port: 8080
                signingKey: "%s"   # signs file URLs and page tokens
                authorization:
                  bearerToken: "%s"   # reads every share
                """.formatted(
                SigningKey.randomSecret().value(), SigningKey.randomSecret().value()));
        if (tables.stream().anyMatch(table -> !table.location().startsWith("/"))) {
            yaml.append(
                    "# Credentials and endpoints come from the environment, unless a 'storage' entry gives them.\n");
        }
        kafka.ifPresent(servers -> yaml.append("""
                kafka:   # any Kafka client property
                  bootstrap.servers: %s
                publisher:
                  port: 8081   # status page, health and metrics
                """.formatted(scalar(servers))));
        yaml.append("shares:\n  - name: " + TableNames.SHARE + "\n    schemas:\n");
        tables.stream()
                .collect(groupingBy(table -> table.name().schema(), LinkedHashMap::new, toList()))
                .forEach((schema, members) -> {
                    yaml.append("      - name: " + scalar(schema) + "\n        tables:\n");
                    members.forEach(table -> yaml.append(
                            entry(table, kafka.isPresent(), table.keys(keys)).indent(10)));
                });
        return yaml.toString();
    }

    private static String entry(FoundTable table, boolean published, List<String> keys) {
        return """
                - name: %s
                  location: %s
                  historyShared: true   # its changes, and not only its latest snapshot
                  accessModes: [url, rows]   # its files for Delta Sharing clients, and its rows as JSON
                """.formatted(scalar(table.name().table()), scalar(table.location()))
                + keys(keys, published).indent(2)
                + (published ? publish(table, keys).indent(2) : "");
    }

    private static String keys(List<String> keys, boolean published) {
        return !keys.isEmpty()
                ? keys.stream()
                        .map(key -> key.contains(",") ? quoted(key) : scalar(key))
                        .collect(joining(", ", "keys: [", "]   # the columns that identify a row"))
                : published
                        ? "# keys: [id]   # with keys, an update is one event, and the topic mirrors the table"
                        : "";
    }

    private static String publish(FoundTable table, List<String> keys) {
        String start = keys.stream().anyMatch(RowIds::isNamed)
                ? "from: snapshot\nfeed: files   # added and removed files, whose rows are paired by their ids"
                : switch (table.feed()) {
                    case ALL -> "from: earliest";
                    case RECENT -> "from: snapshot   # the change feed does not reach back to version 0";
                    case OFF -> "from: snapshot\nfeed: files   # added and removed files, since the change feed is off";
                };
        Optional<String> topic = TableNames.ownTopic(table.name());
        String lines = topic.map(name -> "topic: " + name + "\n").orElse("") + start;
        String rows = "rows: {" + topic.map(name -> "topic: " + name + ".rows").orElse("") + "}";
        return "publish:\n" + (lines + "\n" + rows + "   # one event for each changed row").indent(2);
    }

    private static String scalar(String text) {
        return text.matches("(?iU)(?!null$)[\\w/][\\w./:@=,-]*(?<!:)") ? text : quoted(text);
    }

    /** A JSON string is a YAML one, and $${ is the configuration's way to write ${. */
    private static String quoted(String text) {
        return Json.MAPPER.writeValueAsString(text.replace("${", "$${"));
    }
}

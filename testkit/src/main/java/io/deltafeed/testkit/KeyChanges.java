package io.deltafeed.testkit;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Small tables from Spark and delta-rs, each with a change that easily leaves a mirror wrong. */
public final class KeyChanges {
    private KeyChanges() {}

    public static List<String> names() {
        return List.of(
                "dedupe-deletes-key",
                "delete-without-key",
                "key-respelled",
                "key-update-order",
                "merged-keys",
                "old-layout",
                "readded-logical-type",
                "rekey-order");
    }

    /** Unpacks a table to {@code folder/name}. */
    public static Path unpack(String name, Path folder) {
        return Archives.unpackResource("key-changes/" + name, folder);
    }

    /** The table's keys, feed and format, and its rows at the latest version as its writer reads them. */
    public static JsonNode answers(String name) {
        return Archives.answersOf("key-changes/" + name);
    }
}

package io.deltafeed.testkit;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Tables that Spark wrote with row tracking and no change feed, with each version's differences by Spark's row ids. */
public final class TrackedTables {
    private TrackedTables() {}

    public static List<String> names() {
        return List.of("tracked-rewrites", "tracked-vectors");
    }

    /** Unpacks a table to {@code folder/name}. */
    public static Path unpack(String name, Path folder) {
        return Archives.unpackResource("row-tracking/" + name, folder);
    }

    public static JsonNode answers(String name) {
        return Archives.answersOf("row-tracking/" + name);
    }
}

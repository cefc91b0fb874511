package io.deltafeed.testkit;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Small tables that each bend the protocol in a way that real writers do. {@code NAME.json} says how. */
public final class OddTables {
    private OddTables() {}

    public static List<String> names() {
        return List.of(
                "long-over-time",
                "lookalike-columns",
                "lz4-unframed",
                "newer-logical-type",
                "no-data-change",
                "no-schema-yet",
                "partition-spelling",
                "remove-placeholders",
                "type-names",
                "unfinished-checkpoint",
                "variant-missing",
                "wrong-size");
    }

    /** Unpacks a table to {@code folder/name}. */
    public static Path unpack(String name, Path folder) {
        return Archives.unpackResource("odd-tables/" + name, folder);
    }

    /** The rows of the latest version, spelled as in {@link Corpus#answers}. */
    public static JsonNode snapshot(String name) {
        return Archives.answersOf("odd-tables/" + name).required("snapshot");
    }
}

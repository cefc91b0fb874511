package io.deltafeed.testkit;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Tables that Spark wrote with row tracking and no change feed, with each version's differences by Spark's row ids. */
public final class TrackedTables {
    private TrackedTables() {}

    public static List<String> names() {
        return List.of("tracked-rewrites", "tracked-vectors");
    }

    /** Unpacks a table to {@code folder/name}. */
    public static Path unpack(String name, Path folder) {
        Archives.unpack(resource(name + ".tar.gz"), folder);
        return folder.resolve(name);
    }

    public static JsonNode answers(String name) {
        return JsonMapper.shared().readTree(resource(name + ".json"));
    }

    private static InputStream resource(String file) {
        return Objects.requireNonNull(TrackedTables.class.getResourceAsStream("/row-tracking/" + file), file);
    }
}

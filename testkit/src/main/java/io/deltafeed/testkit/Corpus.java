package io.deltafeed.testkit;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Tables written by Delta Spark and delta-rs, with Spark's answers. {@code corpus/README.md} describes them. */
public final class Corpus {
    private Corpus() {}

    public static List<String> names() {
        return List.of(
                "all-types",
                "cdf-toggled",
                "cleaned-log",
                "clock-skew",
                "clock-skew-long",
                "column-mapping",
                "deletion-vectors",
                "dv-upgrade",
                "in-commit-timestamps",
                "key-change",
                "no-cdf",
                "orders",
                "partitioned",
                "replace-table",
                "row-tracking",
                "rs-faults",
                "rs-orders",
                "rs-partitioned",
                "schema-evolution",
                "v2-checkpoint",
                "variant");
    }

    /** Unpacks a table to {@code folder/name}, keeping the file times, which are its commit times. */
    public static Path unpack(String name, Path folder) {
        return Archives.unpackResource("corpus/" + name, folder);
    }

    public static JsonNode answers(String name) {
        return Archives.answersOf("corpus/" + name);
    }
}

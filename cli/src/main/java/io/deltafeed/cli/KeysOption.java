package io.deltafeed.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --keys} option, as a mixin. */
final class KeysOption {
    @Option(
            names = "--keys",
            paramLabel = "COLUMN",
            split = ",",
            description = "The columns that identify a row. With them, an update is one event.")
    private List<String> keys = new ArrayList<>();

    List<String> columns() {
        return keys.stream()
                .map(String::strip)
                .filter(key -> !key.isEmpty())
                .distinct()
                .toList();
    }
}

package io.deltafeed.setup;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Json;
import java.util.List;

/** Any text as one value of the configuration file. */
final class YamlText {
    private YamlText() {}

    static String scalar(String text) {
        return text.matches("(?iU)(?!null$)[\\w/][\\w./:@=,-]*(?<!:)") ? text : quoted(text);
    }

    static String list(List<String> texts) {
        return texts.stream()
                .map(text -> text.contains(",") ? quoted(text) : scalar(text))
                .collect(joining(", ", "[", "]"));
    }

    /** A JSON string is a YAML one, and $${ is the configuration's way to write ${. */
    private static String quoted(String text) {
        return Json.MAPPER.writeValueAsString(text.replace("${", "$${"));
    }
}

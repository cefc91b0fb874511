package io.deltafeed.config;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;

/** Reads Kafka's properties, of a client or of a topic. Nested keys are joined with dots, and a list with commas. */
final class DottedProperties {
    private static final int MAX_NAME_LENGTH = 200;

    private DottedProperties() {}

    /** Each property by its whole name, in the file's order. */
    static Map<String, Setting> in(Setting mapping) {
        Map<String, Setting> properties = new LinkedHashMap<>();
        flatten("", mapping.anyKeys(), properties);
        return properties;
    }

    static String valueOf(String name, Setting setting) {
        if (setting.isList()) {
            return setting.list().stream().map(Setting::text).collect(joining(","));
        }
        return name.endsWith("sasl.jaas.config") ? setting.jaasText() : setting.textOrEmpty();
    }

    private static void flatten(String prefix, Section section, Map<String, Setting> properties) {
        for (String key : section.keys()) {
            Setting setting = section.get(key);
            String name = prefix + key;
            if (name.length() > MAX_NAME_LENGTH) {
                throw setting.error("is nested too deep for a Kafka property");
            } else if (setting.isMapping()) {
                flatten(name + ".", setting.anyKeys(), properties);
            } else if (properties.put(name, setting) != null) {
                throw setting.error("sets " + name + " a second time");
            }
        }
    }
}

package io.deltafeed.config;

import java.util.Map;
import java.util.TreeMap;

/** The names in one list. Clients compare them without case, so they must differ in more than that. */
final class UniqueNames {
    private final Map<String, Integer> lines = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    String add(Setting setting) {
        String name = setting.text();
        Integer earlier = lines.put(name, setting.line());
        if (earlier != null) {
            throw setting.error("repeats the one on line " + earlier + ". Names are compared without case");
        }
        return name;
    }
}

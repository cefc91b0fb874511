package io.deltafeed.connect;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Which tables one task follows. Those that the connector found at its start are dealt out in turn. Any other belongs to the
 * task that its name hashes to, so a table that comes later restarts no task, and no two tasks ever take the same one.
 *
 * @param own in lower case, as are the others, since names that differ only in case must meet in one task
 */
record Assignment(int task, int tasks, Set<String> own, Set<String> others) {
    private static final String TASK = "task.number";
    private static final String TASKS = "task.count";
    private static final String OWN = "task.tables";
    private static final String OTHERS = "task.otherTables";

    /** The properties of each task. */
    static List<Map<String, String>> deal(Map<String, String> properties, Collection<String> tables, int tasks) {
        // The worker would take some characters of a name for a reference to a config provider.
        List<String> names = tables.stream()
                .map(Assignment::lowerCase)
                .filter(name -> name.matches("[\\w-]+"))
                .distinct()
                .sorted()
                .toList();
        List<Map<String, String>> configs = new ArrayList<>();
        for (int task = 0; task < tasks; task++) {
            StringJoiner own = new StringJoiner(",");
            StringJoiner others = new StringJoiner(",");
            for (int i = 0; i < names.size(); i++) {
                (i % tasks == task ? own : others).add(names.get(i));
            }
            // The connector's properties keep their names, by which the worker puts references back in the place of
            // secrets.
            Map<String, String> config = new HashMap<>(properties);
            config.putAll(Map.of(
                    TASK,
                    String.valueOf(task),
                    TASKS,
                    String.valueOf(tasks),
                    OWN,
                    own.toString(),
                    OTHERS,
                    others.toString()));
            configs.add(config);
        }
        return configs;
    }

    /** Takes the assignment out of a task's properties, which leaves those of the connector. */
    static Assignment removeFrom(Map<String, String> properties) {
        return new Assignment(
                Integer.parseInt(properties.remove(TASK)),
                Integer.parseInt(properties.remove(TASKS)),
                Set.of(requireNonNull(properties.remove(OWN)).split(",", -1)),
                Set.of(requireNonNull(properties.remove(OTHERS)).split(",", -1)));
    }

    boolean includes(String table) {
        String name = lowerCase(table);
        return own.contains(name) || (!others.contains(name) && Math.floorMod(name.hashCode(), tasks) == task);
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/**
 * The parts of a rejected file that can be read by themselves. A list entry with a syntax error is replaced by one that no
 * parser accepts, so that its list does not pass for a shorter one. Outside a list, the top-level key is left out.
 */
final class ValidParts {
    private static final String UNREADABLE = "- [[]]";

    /** Each attempt reads the whole file. After half of them, whole top-level keys are left out. */
    private static final int MAX_ATTEMPTS = 16;

    private final Source source;
    private final String text;
    private final List<NodeTuple> top;

    ValidParts(Source source, String text) {
        this.source = source;
        this.text = text;
        // The replacement character shows that the file is not UTF-8, which garbles names.
        this.top = text.indexOf('\uFFFD') < 0 && compose(source, text) instanceof MappingNode root
                ? root.getValue()
                : List.of();
    }

    /** A top-level setting. It counts as not written if it is written twice. */
    Setting get(String key) {
        List<Node> values = top.stream()
                .filter(entry -> entry.getKeyNode() instanceof ScalarNode name
                        && name.getValue().equals(key))
                .map(NodeTuple::getValueNode)
                .toList();
        return new Setting(source, key, 1, values.size() == 1 ? values.get(0) : null);
    }

    /** Whether a wrong indentation has moved that key to the top, and so has cut the part before it short. */
    boolean hasStray(String key) {
        return text.contains("\n" + key + ":");
    }

    /** Stands in for a part that is absent or has a mistake. */
    Section nothing() {
        return new Section(source, 1, null);
    }

    /** Empty if the part has a mistake. */
    static <T> Optional<T> ifValid(Supplier<T> part) {
        try {
            return Optional.of(part.get());
        } catch (DeltafeedException mistake) {
            return Optional.empty();
        }
    }

    /** Empty if the setting is not written, or has a mistake. */
    static <T> Optional<T> ifValid(Setting setting, Function<Setting, T> reader) {
        return setting.isWritten() ? ifValid(() -> reader.apply(setting)) : Optional.empty();
    }

    static List<Setting> entries(Setting list) {
        return ifValid(list::list).orElse(List.of());
    }

    /** The entries of a list by their names, whatever the case. A name that two entries have means neither. */
    static Map<String, Section> byName(Setting list) {
        Map<String, Section> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        List<String> repeated = new ArrayList<>();
        for (Setting entry : entries(list)) {
            ifValid(() -> Map.entry(entry.anyKeys().get("name").text(), entry.anyKeys()))
                    .ifPresent(found -> {
                        if (named.put(found.getKey(), found.getValue()) != null) {
                            repeated.add(found.getKey());
                        }
                    });
        }
        repeated.forEach(named::remove);
        return named;
    }

    private static @Nullable Node compose(Source source, String text) {
        List<String> lines = new ArrayList<>(text.lines().toList());
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            try {
                return source.compose(String.join("\n", lines));
            } catch (MarkedYAMLException mistake) {
                int shownAt = Math.min(Source.lineOf(mistake), lines.size()) - 1;
                leaveOut(lines, causeOf(lines, shownAt), attempt < MAX_ATTEMPTS / 2);
            } catch (YAMLException | DeltafeedException pastALimit) {
                return null;
            }
        }
        return null;
    }

    /** A bracket that is left open shows only further down, in a part that may be valid. */
    private static int causeOf(List<String> lines, int shownAt) {
        int cause = shownAt;
        int open = 0;
        for (int at = 0; at < shownAt; at++) {
            cause = open == 0 ? at : cause;
            for (char symbol : FileWords.QUOTED_OR_COMMENT
                    .matcher(lines.get(at))
                    .replaceAll("")
                    .toCharArray()) {
                if (symbol == '[' || symbol == '{') {
                    open++;
                } else if (open > 0 && (symbol == ']' || symbol == '}')) {
                    open--;
                }
            }
        }
        return open > 0 ? cause : shownAt;
    }

    private static void leaveOut(List<String> lines, int mistake, boolean mayBeEntry) {
        int start = mistake;
        while (start > 0 && depth(lines.get(start)) > 0 && !(mayBeEntry && isEntry(lines.get(start)))) {
            start = parentOf(lines, start);
        }
        String first = lines.get(start);
        for (int at = start; at < lines.size() && (at <= mistake || depth(lines.get(at)) > depth(first)); at++) {
            lines.set(at, "");
        }
        if (isEntry(first)) {
            lines.set(start, first.substring(0, first.indexOf('-')) + UNREADABLE);
        }
    }

    /** An entry that has been replaced does not count, since then the mistake is in its indentation. */
    private static boolean isEntry(String line) {
        return line.matches(" *-.*") && !line.endsWith(UNREADABLE);
    }

    private static int parentOf(List<String> lines, int child) {
        int parent = child - 1;
        while (parent > 0 && depth(lines.get(parent)) >= depth(lines.get(child))) {
            parent--;
        }
        return parent;
    }

    /**
     * A list's entries lie deeper than its key, also at the same indentation. An empty line, or one that is indented with a
     * tab, belongs to the part before it.
     */
    private static int depth(String line) {
        String text = line.stripLeading();
        return text.isEmpty() || text.startsWith("#") || line.startsWith("\t")
                ? Integer.MAX_VALUE
                : 2 * (line.length() - text.length()) + (text.startsWith("-") ? 1 : 0);
    }
}

package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Reads settings that come from no file, with the file's own parsers. A tree is made of maps, lists, {@link Given} values and
 * fixed strings. All text is taken as it is: it can name no variable and no file.
 */
public final class SettingsTree {
    /** A value that somebody has typed. Errors name its origin in the place of a line. */
    public record Given(String origin, String text) {}

    /** The cause of each error. */
    public static final class Mistake extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final String origin;

        private Mistake(String origin, String complaint) {
            super(complaint, null, false, false);
            this.origin = origin;
        }

        /** That of the value, or of the first value in the section that the error is about. It is empty if there is none. */
        public String origin() {
            return origin;
        }
    }

    /** Each origin has a line of its own. */
    private final List<String> origins = new ArrayList<>(List.of(""));

    private SettingsTree() {}

    /** Fails with {@code INVALID_CONFIGURATION}, whose cause is a {@link Mistake}. Relative paths start at the working folder. */
    public static Config parse(Map<String, ?> tree) {
        SettingsTree settings = new SettingsTree();
        Source source = new Source(Path.of("settings"), Map.of(), settings::error);
        return ConfigParser.parse(new Setting(source, "the settings", 1, settings.nodeOf(tree)), source.resolve("."));
    }

    private DeltafeedException error(int line, String complaint) {
        String origin = origins.get(line - 1);
        return ErrorCode.INVALID_CONFIGURATION.error(
                (origin.isEmpty() ? "" : origin + ": ") + complaint, new Mistake(origin, complaint));
    }

    private Node nodeOf(Object value) {
        if (value instanceof Map<?, ?> map) {
            List<NodeTuple> entries = new ArrayList<>();
            map.forEach((key, child) -> {
                Node node = nodeOf(child);
                entries.add(new NodeTuple(scalar(key.toString(), node.getStartMark()), node));
            });
            Mark mark = firstMark(entries.stream().map(NodeTuple::getValueNode));
            return new MappingNode(Tag.MAP, true, entries, mark, mark, DumperOptions.FlowStyle.BLOCK);
        } else if (value instanceof List<?> list) {
            List<Node> items = list.stream().map(this::nodeOf).toList();
            Mark mark = firstMark(items.stream());
            return new SequenceNode(Tag.SEQ, true, items, mark, mark, DumperOptions.FlowStyle.BLOCK);
        } else if (value instanceof Given given) {
            origins.add(given.origin());
            return scalar(given.text().replace("${", "$${"), markAt(origins.size() - 1));
        }
        return scalar(value.toString(), markAt(0));
    }

    private static Node scalar(String text, Mark mark) {
        return new ScalarNode(Tag.STR, text, mark, mark, DumperOptions.ScalarStyle.PLAIN);
    }

    private static Mark firstMark(Stream<Node> nodes) {
        return nodes.map(Node::getStartMark)
                .filter(mark -> mark.getLine() > 0)
                .findFirst()
                .orElse(markAt(0));
    }

    private static Mark markAt(int line) {
        return new Mark("", 0, line, 0, new int[0], 0);
    }
}

package io.deltafeed.config;

import static io.deltafeed.config.Setting.lineOf;

import io.deltafeed.core.DeltafeedException;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A mapping of the file, with its {@code <<} merges applied. */
final class Section {
    private static final Pattern PLAIN_KEY = Pattern.compile("[\\w.-]{1,80}");

    private final Source source;
    private final Pattern allowedKey;
    private final int line;
    private final Map<String, Setting> settings = new LinkedHashMap<>();

    Section(Source source, int line, @Nullable MappingNode mapping) {
        this(source, line, mapping, PLAIN_KEY);
    }

    /** Errors quote keys, so the pattern keeps out what may be a misplaced secret. */
    Section(Source source, int line, @Nullable MappingNode mapping, Pattern allowedKey) {
        this.allowedKey = allowedKey;
        this.source = source;
        this.line = line;
        if (mapping != null) {
            add(mapping, new HashSet<>());
        }
    }

    Setting get(String key) {
        Setting setting = settings.get(key);
        return setting != null ? setting : new Setting(source, quoted(key), line, null);
    }

    /** These settings, with those of the other where these say nothing. */
    Section over(Section defaults) {
        Section joined = new Section(source, line, null, allowedKey);
        joined.settings.putAll(settings);
        defaults.settings.forEach((key, fallback) -> joined.settings.put(key, get(key).over(fallback)));
        return joined;
    }

    Set<String> keys() {
        return Collections.unmodifiableSet(settings.keySet());
    }

    /** Keys that start with {@code x-} are free, as a place for anchors. */
    Section allowing(Keys known) {
        settings.forEach((key, setting) -> {
            if (!known.names().contains(key) && !key.startsWith("x-")) {
                throw unknown(key, setting, known);
            }
        });
        return this;
    }

    /** A mapping's own keys win over merged ones, and earlier merges over later ones. */
    private void add(MappingNode mapping, Set<Node> added) {
        if (!added.add(mapping)) {
            return;
        }
        Map<String, Integer> lines = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            int keyLine = lineOf(entry.getKeyNode());
            if (!(entry.getKeyNode() instanceof ScalarNode scalar)
                    || !(isMerge(entry) || allowedKey.matcher(scalar.getValue()).matches())) {
                throw source.error(keyLine, "this is not a key. Put a space after each colon, and indent with spaces");
            }
            String key = scalar.getValue();
            Integer earlier = lines.put(key, keyLine);
            if (earlier != null) {
                throw source.error(keyLine, quoted(key) + " is already set on line " + earlier);
            }
            if (!isMerge(entry)) {
                settings.putIfAbsent(key, new Setting(source, quoted(key), keyLine, entry.getValueNode()));
            }
        }
        mapping.getValue().stream().filter(Section::isMerge).forEach(entry -> merge(entry, added));
    }

    private void merge(NodeTuple entry, Set<Node> added) {
        Node value = entry.getValueNode();
        for (Node merged : value instanceof SequenceNode several ? several.getValue() : List.of(value)) {
            if (!(merged instanceof MappingNode mapping)) {
                throw source.error(lineOf(entry.getKeyNode()), "<< merges only mappings");
            }
            add(mapping, added);
        }
    }

    private static boolean isMerge(NodeTuple entry) {
        return entry.getKeyNode().getTag().equals(Tag.MERGE);
    }

    private DeltafeedException unknown(String key, Setting setting, Keys known) {
        // In {a: b,c} YAML takes c for a key without a value, though it may be the rest of a secret.
        return setting.hasValue() || UnknownKey.resemblesAny(key)
                ? setting.error(UnknownKey.complaint(key, known))
                : source.error(
                        setting.line(),
                        "a key is not known here. The keys here are " + String.join(", ", known.names()));
    }

    private static String quoted(String key) {
        return "'" + key + "'";
    }
}

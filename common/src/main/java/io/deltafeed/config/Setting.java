package io.deltafeed.config;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Secret;
import io.deltafeed.core.Timestamps;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.storage.Location;
import java.io.File;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One value of the file, or the place where it is missing. A scalar is read from its text as the type that its key
 * needs, so {@code "8080"} is a number and {@code 007} a name. Errors never quote a value, which may be a secret.
 */
final class Setting {
    private static final Pattern COLUMN_NAME = Pattern.compile("\\P{Cntrl}+");

    private static final Set<String> YES = Set.of("true", "yes", "on");
    private static final Set<String> NO = Set.of("false", "no", "off");

    private final Source source;
    private final String name;
    private final int line;
    private final @Nullable Node node;

    /** A mapping that gives the keys which this mapping lacks. */
    private final @Nullable Setting defaults;

    Setting(Source source, String name, int line, @Nullable Node node) {
        this(source, name, line, node, null);
    }

    private Setting(Source source, String name, int line, @Nullable Node node, @Nullable Setting defaults) {
        this.defaults = defaults;
        this.source = source;
        this.name = name;
        this.line = line;
        this.node = node;
    }

    /** Mappings are joined key by key, and any other value replaces the default. */
    Setting over(Setting fallback) {
        if (!fallback.isMapping()) {
            return isWritten() ? this : fallback;
        } else if (isMapping()) {
            return new Setting(source, name, line, node, fallback);
        }
        // A section that is only switched on keeps its defaults.
        return !hasValue() || (!isList() && isYes(textOrEmpty())) ? fallback : this;
    }

    /** The key is there, even if nothing follows it. */
    boolean isWritten() {
        return node != null;
    }

    boolean hasValue() {
        return node != null && !node.getTag().equals(Tag.NULL);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    <T> Optional<T> optional(Function<Setting, T> reader) {
        return hasValue() ? Optional.of(reader.apply(this)) : Optional.empty();
    }

    /** A mapping that has no other keys than these. Empty without a value. */
    Section section(Keys keys) {
        return anyKeys().allowing(keys);
    }

    /** For a section that turns something on by being there. {@code true} and {@code false} do as they say. */
    boolean isOn() {
        return isMapping() || isList() || flag(isWritten());
    }

    /** The keys of a section that {@link #isOn}. */
    Section switchedSection(Keys keys) {
        return node instanceof ScalarNode ? new Section(source, line, null) : section(keys);
    }

    Section anyKeys() {
        if (node instanceof MappingNode mapping) {
            Section own = new Section(source, line, mapping);
            return defaults == null ? own : own.over(defaults.anyKeys());
        } else if (hasValue()) {
            throw error("must be a mapping: keys, each with a colon and a space before its value");
        }
        return new Section(source, line, null);
    }

    /** A mapping whose keys are the names of columns. */
    Section columnKeys() {
        return node instanceof MappingNode mapping ? new Section(source, line, mapping, COLUMN_NAME) : anyKeys();
    }

    List<String> columnNames() {
        if (!isList() && text("").contains(",")) {
            throw error("must be a list, such as [region, id]");
        }
        List<String> names = new ArrayList<>();
        for (Setting column : list()) {
            if (ColumnNames.isAmong(column.text(), names)) {
                throw column.error("repeats an earlier one. Names are compared without case");
            }
            names.add(column.text());
        }
        return names;
    }

    /** The entries of a list. No value gives an empty list, and a single value gives a list of one. */
    List<Setting> list() {
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue().stream()
                    .map(item -> new Setting(source, "an entry of " + name, lineOf(item), item))
                    .toList();
        } else if (isMapping()) {
            throw error("must be a list: start each entry with \"- \"");
        }
        return hasValue() ? List.of(this) : List.of();
    }

    /** The value, with its variables and files filled in and its ends trimmed. An empty value is an error. */
    String text() {
        String text = textOrEmpty();
        if (text.isEmpty()) {
            throw error("is empty");
        }
        return text;
    }

    String text(String fallback) {
        return hasValue() ? text() : fallback;
    }

    String textOrEmpty() {
        return new References(source, this).fill(written());
    }

    /** The value as a JAAS line, in which a password from a file may hold any character. */
    String jaasText() {
        return new References(source, this).fillJaas(written());
    }

    private String written() {
        if (node == null) {
            throw error("is missing");
        }
        if (!(node instanceof ScalarNode scalar)) {
            throw error("must be a single value. Put it in quotes if it has brackets or \": \"");
        }
        if (!scalar.getTag().startsWith(Tag.PREFIX)) {
            throw error("starts with !, which YAML reads as a tag. Put it in quotes");
        }
        return hasValue() ? scalar.getValue() : "";
    }

    Secret secret() {
        return new Secret(text());
    }

    /** A secret that travels in an HTTP header. */
    Secret headerSecret() {
        if (!secret().fitsHeader()) {
            throw error("must be printable ASCII, since it travels in an HTTP header");
        }
        return secret();
    }

    URI url() {
        try {
            URI url = URI.create(text());
            HttpRequest.newBuilder(url);
            if (url.getRawUserInfo() != null || url.getRawFragment() != null) {
                throw error("may have no login or # in it. A login has keys of its own");
            }
            return url;
        } catch (IllegalArgumentException quotesTheValue) {
            throw error("must be one URL that starts with http:// or https://");
        }
    }

    /** A URL to which paths are added, without a slash at its end. */
    URI baseUrl() {
        if (url().getRawQuery() != null) {
            throw error("may have no ? in it. Remove that, and what follows it");
        }
        return URI.create(text().replaceFirst("/+$", ""));
    }

    /** An absolute path. A relative one starts at the file's folder. */
    Path path() {
        try {
            return source.resolve(text());
        } catch (InvalidPathException e) {
            throw error("is not a path here (" + e.getReason() + "). Names beyond ASCII need a locale such as C.UTF-8");
        }
    }

    /** Like {@link #path}, but as text, which may go beyond ASCII whatever the locale is. */
    String pathAsText() {
        String typed = text();
        try {
            String path = Location.parse(typed, directory()).path();
            return new File(path).isAbsolute() ? path : "/" + path;
        } catch (DeltafeedException e) {
            throw error("is not a path on this system");
        }
    }

    /** Where a relative path starts. */
    Path directory() {
        return source.resolve(".");
    }

    long number(long min, long max) {
        String digits = text().replace("_", "");
        if (digits.matches("[-+]?\\d{1,18}")) {
            long number = Long.parseLong(digits);
            if (number >= min && number <= max) {
                return number;
            }
        }
        throw error("must be a whole number from " + min + (max == Long.MAX_VALUE ? " on" : " to " + max));
    }

    int integer(int min, int max, int fallback) {
        return hasValue() ? (int) number(min, max) : fallback;
    }

    boolean flag(boolean fallback) {
        String text = text(String.valueOf(fallback));
        if (!isYes(text) && !NO.contains(text.toLowerCase(Locale.ROOT))) {
            throw error("must be true or false");
        }
        return isYes(text);
    }

    private static boolean isYes(String text) {
        return YES.contains(text.toLowerCase(Locale.ROOT));
    }

    Duration seconds() {
        return Duration.ofSeconds(number(1, Duration.ofDays(1).toSeconds()));
    }

    Instant timestamp() {
        return Timestamps.parse(text()).orElseThrow(() -> error("must be a time such as " + Timestamps.EXAMPLE));
    }

    /** A constant, spelled in any case and with hyphens for its underscores. */
    <E extends Enum<E>> E choice(Class<E> type) {
        String text = text();
        E[] choices = type.getEnumConstants();
        return Arrays.stream(choices)
                .filter(choice -> spelling(choice).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> error("must be "
                        + Arrays.stream(choices).map(Setting::spelling).collect(joining(" or "))));
    }

    <E extends Enum<E>> E choice(E fallback) {
        return hasValue() ? choice(fallback.getDeclaringClass()) : fallback;
    }

    private static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    int line() {
        return line;
    }

    /** @param complaint goes on from the setting's name: "must be ...", "needs ..." */
    DeltafeedException error(String complaint) {
        return source.error(line, name + " " + complaint);
    }

    static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}

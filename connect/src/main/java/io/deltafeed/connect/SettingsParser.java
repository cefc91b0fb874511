package io.deltafeed.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.SettingsTree;
import io.deltafeed.connect.Conversion.NotFinite;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.HeapPlan;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Checks the connector's properties, as far as that needs no storage, and finds a mistake for each that has one. */
final class SettingsParser {
    private static final String USUAL_HEARTBEAT_TOPIC = "deltafeed.heartbeats";
    private static final long MIN_MEGABYTES = 32;
    private static final Pattern UNRESOLVED = Pattern.compile("\\$\\{[^}:]+:[^}]*}");
    private static final Pattern MISSING = Pattern.compile("'(\\w+)' is missing");

    private final Map<String, String> all;
    /** The connector's own properties that have shown no mistake yet. */
    private final Map<String, String> sound = new TreeMap<>();

    private final Map<String, String> mistakes = new TreeMap<>();
    private final Settings settings;

    SettingsParser(Map<String, String> properties) {
        this.all = properties;
        properties.forEach(this::admit);
        requireOneOf(Property.LOCATION, Property.DISCOVER_LOCATION);
        requireOneOf(Property.TOPIC, Property.TOPIC_PREFIX);
        refuseUnless(
                Property.NAMESPACE,
                text -> text.contains("."),
                "must be two names with a dot between them, such as lake.default");
        refuseUnless(Property.HEARTBEAT_TOPIC, PublishConfig::isTopicName, "is no Kafka topic name");
        refuseUnless(
                Property.HEARTBEAT_TOPIC,
                text -> !text.equals(get(Property.TOPIC, "")),
                "must be another topic than that of the events");
        refuseUnless(Property.SPILL_DIRECTORY, text -> text.matches("\\p{Print}+"), "must be a path, in ASCII");
        if (requireNonNullElse(all.get("errors.tolerance"), "").strip().equalsIgnoreCase("all")) {
            refuse(
                    "errors.tolerance",
                    "must be none, or the worker would skip each row that it cannot convert or send");
        }
        Map<String, String> ownTopics = new HashMap<>();
        sound.forEach((name, topic) -> PropertyName.parse(name)
                .filter(meaning ->
                        meaning.isOverride() && meaning.property().name().equals(Property.TOPIC))
                .ifPresent(meaning -> ownTopics.put(meaning.owner(), topic.strip())));
        Conversion conversion = conversion();
        this.settings = new Settings(
                requireNonNullElse(all.get("name"), ""),
                config(conversion),
                new Topics(
                        Optional.ofNullable(sound.get(Property.TOPIC)).map(String::strip),
                        get(Property.TOPIC_PREFIX, ""),
                        ownTopics,
                        all.containsKey(Property.DISCOVER_LOCATION),
                        get(Property.HEARTBEAT_TOPIC, USUAL_HEARTBEAT_TOPIC)),
                conversion,
                memoryBytes(),
                Path.of(get(Property.SPILL_DIRECTORY, System.getProperty("java.io.tmpdir"))));
    }

    /** By the name of the property. None quotes a value. */
    Map<String, String> mistakes() {
        return mistakes;
    }

    /** Fails if there is any mistake. */
    Settings settings() {
        if (!mistakes.isEmpty()) {
            throw new ConfigException(ErrorCode.INVALID_CONFIGURATION + ": "
                    + mistakes.entrySet().stream()
                            .map(mistake -> mistake.getKey() + ": " + mistake.getValue())
                            .collect(joining("; ")));
        }
        return settings;
    }

    /** An unknown name is refused, since it may be a misspelt rule of the policy. */
    private void admit(String name, @Nullable String value) {
        PropertyName meaning = PropertyName.parse(name).orElse(null);
        if (meaning == null) {
            if (!PropertyName.isOfWorker(name)) {
                refuse(name, PropertyName.complaintAbout(name));
            }
            return;
        }
        boolean isForMany = meaning.isOverride() || meaning.property().place() == Property.Place.DISCOVER;
        boolean hasMany = all.containsKey(Property.DISCOVER_LOCATION);
        if (value == null) {
            refuse(name, "is empty");
        } else if (UNRESOLVED.matcher(value.strip()).matches()) {
            refuse(
                    name,
                    "names a config provider, which gave no value. Check the worker's config.providers, and the key");
        } else if (meaning.property().type() == ConfigDef.Type.LIST
                && value.strip().matches("(?s)[\\[\"'].*")) {
            refuse(name, "must be names with commas between them, without brackets or quotes");
        } else if (isForMany && !hasMany) {
            refuse(name, "needs 'discover.location'");
        } else if (name.equals(Property.TABLE) && hasMany) {
            refuse(name, "needs 'location'. A table that is discovered has the name of its folder");
        } else {
            sound.put(name, value);
        }
    }

    private void requireOneOf(String usual, String other) {
        if (!all.containsKey(usual) && !all.containsKey(other)) {
            refuse(usual, "is missing. Give it, or '" + other + "'");
        } else if (all.containsKey(usual) && all.containsKey(other)) {
            refuse(usual, "cannot stand beside '" + other + "'. Keep one of them");
        }
    }

    /** The file's parsers end at their first error, so each attempt leaves out the property that the last one blamed. */
    private Config config(Conversion conversion) {
        while (true) {
            try {
                return SettingsTree.parse(PropertyTree.of(sound, conversion));
            } catch (DeltafeedException e) {
                if (!(e.getCause() instanceof SettingsTree.Mistake mistake) || sound.remove(mistake.origin()) == null) {
                    throw e;
                }
                String complaint = requireNonNull(mistake.getMessage());
                Matcher missing = MISSING.matcher(complaint);
                mistakes.putIfAbsent(
                        missing.matches() ? mistake.origin().replaceFirst("\\w+$", missing.group(1)) : mistake.origin(),
                        complaint);
            }
        }
    }

    private Conversion conversion() {
        refuseUnless(Property.NAN, text -> text.matches("(?i)stop|null|send"), "must be stop or null or send");
        if (Conversion.isForBytes(all.get("value.converter")) != Conversion.isForBytes(all.get("key.converter"))) {
            refuse("key.converter", "must be ByteArrayConverter if, and only if, 'value.converter' is");
        }
        return Conversion.of(
                all.get("value.converter"),
                Optional.ofNullable(sound.get(Property.NAN))
                        .map(text -> NotFinite.valueOf(text.strip().toUpperCase(Locale.ROOT))));
    }

    private long memoryBytes() {
        long most = HeapPlan.MAX_GUEST_BYTES >> 20;
        refuseUnless(
                Property.MEMORY,
                text -> text.matches("\\d{1,9}")
                        && Long.parseLong(text) >= MIN_MEGABYTES
                        && Long.parseLong(text) <= most,
                "must be a whole number from " + MIN_MEGABYTES + " to " + most
                        + ", the most that this worker's heap allows");
        return sound.containsKey(Property.MEMORY)
                ? Long.parseLong(get(Property.MEMORY, "")) << 20
                : HeapPlan.USUAL_GUEST_BYTES;
    }

    private String get(String name, String fallback) {
        return sound.getOrDefault(name, fallback).strip();
    }

    private void refuseUnless(String name, Predicate<String> isValid, String complaint) {
        if (sound.containsKey(name) && !isValid.test(get(name, ""))) {
            refuse(name, complaint);
        }
    }

    private void refuse(String name, String complaint) {
        sound.remove(name);
        mistakes.putIfAbsent(name, "'" + name + "' " + complaint);
    }
}

package io.deltafeed.connect;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.SettingsTree.Given;
import io.deltafeed.sharing.SharingSettings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** Arranges the properties as the configuration file would have them, so that the file's parsers judge them. */
final class PropertyTree {
    private static final String USUAL_NAMESPACE = "lake.default";
    private static final Pattern IN_CLOUD = Pattern.compile("(?is)(s3a?|gs|abfss?|wasbs?)://.*");

    private final Map<String, String> properties;
    private final Map<String, Object> root = new LinkedHashMap<>();
    private final Map<String, Object> discover = new LinkedHashMap<>();
    private final Map<String, Object> defaults = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> overrides = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> stores = new LinkedHashMap<>();

    private PropertyTree(Map<String, String> properties) {
        this.properties = properties;
    }

    /** Takes known properties alone. Where one that is needed is missing, a stand-in lets the others be judged. */
    static Map<String, Object> of(Map<String, String> properties, Conversion conversion) {
        return new PropertyTree(properties).build(conversion);
    }

    private Map<String, Object> build(Conversion conversion) {
        under(defaults, "publish").put("lines", "false");
        // Structs have the schemas of connect-json. Unless NaN stops the table, the making of a struct decides about
        // it.
        under(defaults, "publish", "rows")
                .putAll(Map.of(
                        "format", conversion.takesBytes() ? "json" : "connect-json",
                        "nan", conversion.notFinite() == Conversion.NotFinite.STOP ? "stop" : "null",
                        "topic", givenTopicPrefix()));
        properties.keySet().forEach(this::add);
        String[] namespace =
                properties.getOrDefault(Property.NAMESPACE, USUAL_NAMESPACE).split("\\.(?=[^.]*$)", -1);
        Map<String, Object> schema = new LinkedHashMap<>(Map.of("name", new Given(Property.NAMESPACE, namespace[1])));
        Given location = given(discover.isEmpty() ? Property.LOCATION : Property.DISCOVER_LOCATION, "/table");
        if (discover.isEmpty()) {
            defaults.putAll(Map.of(
                    "location",
                    location,
                    "name",
                    properties.containsKey(Property.TABLE)
                            ? given(Property.TABLE, "")
                            : new Given(Property.LOCATION, nameAt(location.text()))));
            schema.put("tables", List.of(defaults));
        } else {
            discover.putAll(Map.of("location", location, "defaults", defaults));
            schema.putAll(Map.of("discover", discover, "tables", List.copyOf(overrides.values())));
        }
        if (stores.containsKey("") && IN_CLOUD.matcher(location.text().strip()).matches()) {
            stores.get("").putIfAbsent("prefix", location);
        }
        root.put("storage", List.copyOf(stores.values()));
        root.put(
                "shares",
                List.of(Map.of("name", new Given(Property.NAMESPACE, namespace[0]), "schemas", List.of(schema))));
        return root;
    }

    private void add(String name) {
        PropertyName meaning = PropertyName.parse(name).orElseThrow();
        Map<String, Object> table = meaning.isOverride()
                ? overrides.computeIfAbsent(
                        meaning.owner(), owner -> new LinkedHashMap<>(Map.of("name", new Given(name, owner))))
                : defaults;
        Map<String, Object> section = switch (meaning.property().place()) {
            case CONNECTOR -> new HashMap<>();
            case DISCOVER -> discover;
            case TABLE -> table;
            case PUBLISH -> under(table, "publish");
            case ROWS -> under(table, "publish", "rows");
            case POLICY ->
                meaning.property().name().equals(Property.MASK)
                        ? under(table, "policy", "mask")
                        : under(table, "policy");
            case STORAGE -> stores.computeIfAbsent(meaning.owner(), owner -> new LinkedHashMap<>());
            case CATALOG -> under(root, "unityCatalog");
            case GLUE -> under(root, "glue");
            case SHARES -> under(root, SharingSettings.SECTION);
        };
        section.put(meaning.key(), valueOf(given(name, ""), meaning.property()));
    }

    /** Only {@code keys} may be an empty list. Any other that is blank is refused, since a policy would lose a rule by it. */
    private static Object valueOf(Given value, Property property) {
        if (property.type() != ConfigDef.Type.LIST) {
            return value;
        }
        return property.name().equals("keys") && value.text().isBlank()
                ? List.of()
                : Stream.of(value.text().split(",", -1))
                        .map(item -> new Given(value.origin(), item))
                        .toList();
    }

    /** The parsers check a whole topic's name, so a letter stands for the table's. */
    private Given givenTopicPrefix() {
        return new Given(
                Property.TOPIC_PREFIX,
                properties.getOrDefault(Property.TOPIC_PREFIX, "").strip() + "t");
    }

    private Given given(String name, String fallback) {
        return new Given(name, properties.getOrDefault(name, fallback));
    }

    private static String nameAt(String location) {
        return CatalogName.parse(location.strip())
                .flatMap(CatalogName::table)
                .orElseGet(() -> location.strip().replaceFirst("/+$", "").replaceFirst("(?s).*/", ""))
                .replaceAll("^$|[^\\p{L}\\p{M}\\p{N}_-]+", "_");
    }

    @SuppressWarnings("unchecked") // Only this method puts sections into the tree under these keys.
    private static Map<String, Object> under(Map<String, Object> parent, String... keys) {
        Map<String, Object> section = parent;
        for (String key : keys) {
            section = (Map<String, Object>) section.computeIfAbsent(key, absent -> new LinkedHashMap<>());
        }
        return section;
    }
}

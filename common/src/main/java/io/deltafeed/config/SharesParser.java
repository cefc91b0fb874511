package io.deltafeed.config;

import static java.util.stream.Collectors.partitioningBy;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.TableName;
import io.deltafeed.policy.PolicyConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Reads {@code shares}, and where each schema's tables come from. */
final class SharesParser {
    private static final Pattern NAME = Pattern.compile("[^ /\\p{Cntrl}]{1,255}");

    /** The marks of a regular expression, of SQL's LIKE, of a path and of a list. */
    private static final Pattern OTHER_SYNTAX = Pattern.compile("^\\^|\\$$|[,/|%\\[{]|(?<!\\*)\\.\\*");

    private static final Duration USUAL_INTERVAL = Duration.ofMinutes(1);

    /** It stands for any table's name, in the messages about {@code defaults}. */
    private static final String ANY_TABLE = "TABLE";

    private final TableParser tables;
    private final boolean hasUnityCatalog;
    private final List<Guard> guards = new ArrayList<>();

    private record Entry(TableName name, Section settings) {
        Setting location() {
            return settings.get("location");
        }
    }

    SharesParser(TableParser tables, boolean hasUnityCatalog) {
        this.tables = tables;
        this.hasUnityCatalog = hasUnityCatalog;
    }

    static boolean isAllowed(String name) {
        return NAME.matcher(name).matches();
    }

    List<ShareConfig> shares(Setting shares) {
        List<ShareConfig> parsed = named(
                shares,
                Keys.SHARE,
                (name, share) -> new ShareConfig(
                        name, named(share.get("schemas"), Keys.SCHEMA, (unused, schema) -> schema(name, schema))));
        List<Guard> all = List.copyOf(guards);
        return parsed.stream()
                .map(share -> new ShareConfig(
                        share.name(),
                        share.schemas().stream().map(schema -> schema.with(all)).toList()))
                .toList();
    }

    private SchemaConfig schema(String share, Section schema) {
        String name = withoutDot(schema);
        Setting discover = schema.get("discover");
        Map<Boolean, List<Entry>> byIsOverride = named(
                        schema.get("tables"),
                        Keys.TABLE,
                        (unused, table) -> new Entry(new TableName(share, name, withoutDot(table)), table))
                .stream()
                .collect(partitioningBy(
                        entry -> discover.isWritten() && !entry.location().isWritten()));
        Optional<DiscoveryConfig> discovery = discover.isWritten()
                ? Optional.of(discovery(
                        discover, new TableName(share, name, ANY_TABLE), byIsOverride.getOrDefault(true, List.of())))
                : Optional.empty();
        List<TableConfig> listed = new ArrayList<>();
        Map<String, TableTemplate> templates = new HashMap<>();
        for (Entry entry : byIsOverride.getOrDefault(false, List.of())) {
            String location = location(entry.location(), true);
            // Listing a table that would be found, as for another name, must not take the defaults' policy from it.
            PolicyConfig inherited = discovery
                    .filter(finder -> finder.mayFind(location, discover.directory()))
                    .map(finder -> finder.defaults().sample().policy())
                    .orElse(PolicyConfig.NONE);
            TableTemplate template = new TableTemplate(
                    tables, entry.settings(), policy(entry, location, inherited), entry.name(), location);
            listed.add(template.sample());
            if (CatalogName.needsLookUp(location)) {
                templates.put(template.name(), template);
            }
        }
        return new SchemaConfig(name, listed, templates, discovery);
    }

    /** Adds an entry's own policy to the inherited one, and notes the entry as a guard if it has one. */
    private PolicyConfig policy(Entry entry, String location, PolicyConfig inherited) {
        Setting setting = entry.settings().get("policy");
        PolicyConfig own = PolicyParser.parse(setting, inherited);
        if (own.hasRules()) {
            guards.add(new Guard(entry.name(), location, own));
        }
        try {
            return inherited.narrowedBy(own);
        } catch (IllegalArgumentException e) {
            throw setting.error(String.valueOf(e.getMessage()));
        }
    }

    private DiscoveryConfig discovery(Setting setting, TableName anyTable, List<Entry> overrides) {
        Section discover = setting.section(Keys.DISCOVER);
        String location = location(discover.get("location"), false);
        Section defaults = discover.get("defaults").section(Keys.DEFAULTS);
        Setting include = discover.get("include");
        if (include.isWritten() && include.list().isEmpty()) {
            throw include.error("is empty, so no table would be found. Remove it to include every table");
        }
        PolicyConfig policy = PolicyParser.parse(defaults.get("policy"), PolicyConfig.NONE);
        return new DiscoveryConfig(
                location,
                include.isWritten() ? patterns(include, location) : List.of("*"),
                patterns(discover.get("exclude"), location),
                discover.get("intervalSeconds").optional(Setting::seconds).orElse(USUAL_INTERVAL),
                new TableTemplate(tables, defaults, policy, anyTable, location),
                overrides.stream()
                        .map(entry -> new TableTemplate(
                                tables,
                                entry.settings().over(defaults),
                                policy(
                                        entry,
                                        DiscoveryConfig.locationIn(
                                                location, entry.name().table()),
                                        policy),
                                entry.name(),
                                location))
                        .toList(),
                List.of());
    }

    /** A pattern that is misread would share a table that was meant to be left out. */
    private static List<String> patterns(Setting setting, String location) {
        for (Setting pattern : setting.list()) {
            if (OTHER_SYNTAX.matcher(pattern.text()).find()
                    || (CatalogName.isMeantBy(location) && pattern.text().contains("."))) {
                throw pattern.error(
                        "must be one table's own name, in which * stands for any text and ? for one character. List several as [\"tmp_*\", \"*_old\"]");
            }
        }
        return setting.list().stream().map(Setting::text).toList();
    }

    /** A folder, or a name in its one spelling. */
    private String location(Setting setting, boolean ofTable) {
        String location = TableParser.storageLocation(setting);
        CatalogName.Kind kind = CatalogName.kindOf(location).orElse(null);
        if (kind == null) {
            return location;
        } else if (kind == CatalogName.Kind.UNITY && !hasUnityCatalog) {
            throw setting.error("is a name in Unity Catalog. Add 'unityCatalog' with its 'url' at the top");
        }
        CatalogName name = CatalogName.parse(location)
                .filter(parsed -> parsed.table().isPresent() == ofTable)
                .orElseThrow(() -> setting.error(
                        ofTable
                                ? "must name a table, as " + kind.tableForm() + ". For a whole schema, use 'discover'"
                                : "must name a schema, as " + kind.schemaForm()));
        try {
            return name.startingAt(setting.directory()).toString();
        } catch (DeltafeedException e) {
            throw setting.error("must have the path of a profile file on this machine before its #");
        }
    }

    private static <T> List<T> named(Setting list, Keys keys, BiFunction<String, Section, T> reader) {
        UniqueNames names = new UniqueNames();
        return list.list().stream()
                .map(entry -> {
                    Section section = entry.section(keys);
                    String name = names.add(section.get("name"));
                    if (!isAllowed(name)) {
                        throw section.get("name")
                                .error("must have at most 255 characters, and no space, slash or control character");
                    }
                    return reader.apply(name, section);
                })
                .toList();
    }

    private static String withoutDot(Section section) {
        String name = section.get("name").text();
        if (name.contains(".")) {
            throw section.get("name").error("has a dot, which clients take for the end of a schema's or table's name");
        }
        return name;
    }
}

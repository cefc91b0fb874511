package io.deltafeed.config;

import static io.deltafeed.config.ValidParts.byName;
import static io.deltafeed.config.ValidParts.ifValid;

import io.deltafeed.core.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the limits of a rejected file on the tables in use. No entry is removed, since discovery could then find its folder
 * and share it without the entry's policy.
 */
final class SharesNarrowing {
    private final Config inUse;
    private final ValidParts file;
    private final FileWords words;

    /** Those in use, and one for each listed table that the file gives its first policy. */
    private final Map<TableName, Guard> guards = new LinkedHashMap<>();

    SharesNarrowing(Config inUse, ValidParts file, FileWords words) {
        this.inUse = inUse;
        this.file = file;
        this.words = words;
        inUse.discoveries().stream()
                .limit(1)
                .flatMap(finder -> finder.guards().stream())
                .forEach(guard -> guards.put(guard.entry(), guard));
    }

    List<ShareConfig> narrowed() {
        Map<String, Section> shares = byName(file.get("shares"));
        List<ShareConfig> narrowed = inUse.shares().stream()
                .map(share -> {
                    Map<String, Section> schemas =
                            byName(orEmpty(shares.get(share.name())).get("schemas"));
                    return new ShareConfig(
                            share.name(),
                            share.schemas().stream()
                                    .map(schema -> narrow(share, schema, orEmpty(schemas.get(schema.name()))))
                                    .toList());
                })
                .toList();
        List<Guard> all = List.copyOf(guards.values());
        return narrowed.stream()
                .map(share -> new ShareConfig(
                        share.name(),
                        share.schemas().stream().map(schema -> schema.with(all)).toList()))
                .toList();
    }

    private SchemaConfig narrow(ShareConfig share, SchemaConfig schema, Section written) {
        boolean stands = words.has(share.name()) && words.has(schema.name());
        Map<String, Section> entries = byName(written.get("tables"));
        Section discover = mapping(written.get("discover"));
        Section defaults = mapping(discover.get("defaults"));

        List<TableConfig> tables = new ArrayList<>();
        Map<String, TableTemplate> templates = new HashMap<>();
        for (TableConfig table : schema.tables()) {
            String name = table.name().table();
            Restriction own = Restriction.of(orEmpty(entries.remove(name)), table.policy());
            if (own.policy().hasRules()) {
                guards.putIfAbsent(table.name(), new Guard(table.name(), table.location(), own.policy()));
            }
            List<Restriction> limits = new ArrayList<>(List.of(own));
            if (!stands || !words.has(name)) {
                limits.add(Restriction.WITHDRAWN);
            }
            if (schema.discover()
                    .filter(finder -> finder.mayFind(table.location(), inUse.directory()))
                    .isPresent()) {
                limits.add(Restriction.of(defaults, table.policy()).policyAlone());
            }
            tables.add(Restriction.applyAll(limits, table));
            Optional.ofNullable(schema.templates().get(name))
                    .ifPresent(template -> templates.put(name, template.restricted(name, limits)));
        }
        return new SchemaConfig(
                schema.name(),
                tables,
                templates,
                schema.discover().map(finder -> narrow(finder, stands, discover, entries)));
    }

    /**
     * A new override gets no guard, since a guard of its own would free its table from the guards of other entries.
     *
     * @param entries those of the schema's {@code tables} that are no listed table in use
     */
    private DiscoveryConfig narrow(
            DiscoveryConfig finder, boolean stands, Section discover, Map<String, Section> entries) {
        Section written = mapping(discover.get("defaults"));
        TableConfig sample = finder.defaults().sample();
        Restriction ofDefaults = Restriction.of(written, sample.policy());
        TableTemplate defaults = finder.defaults().restricted(finder.defaults().name(), List.of(ofDefaults));
        boolean areDefaultsNarrower = !defaults.equals(finder.defaults());

        List<TableTemplate> overrides = new ArrayList<>();
        for (TableTemplate override : finder.overrides()) {
            Section entry = orEmpty(entries.remove(override.name()));
            // An override may allow more than the defaults do, and a typo in it must not bring those back.
            Restriction own = Restriction.of(
                    areDefaultsNarrower ? ifValid(() -> entry.over(written)).orElse(entry) : entry,
                    override.sample().policy());
            overrides.add(override.restricted(override.name(), List.of(ofDefaults.policyAlone(), own)));
        }
        entries.forEach((name, entry) -> {
            TableTemplate added = defaults.restricted(
                    name, List.of(Restriction.of(entry, defaults.sample().policy())));
            if (!added.equals(defaults.restricted(name, List.of()))) {
                overrides.add(added);
            }
        });
        List<String> excluded = stands ? patterns(discover.get("exclude")) : List.of("*");
        return new DiscoveryConfig(
                finder.location(),
                finder.include(),
                Stream.concat(finder.exclude().stream(), excluded.stream())
                        .distinct()
                        .toList(),
                finder.interval(),
                defaults,
                overrides,
                finder.guards());
    }

    private static List<String> patterns(Setting list) {
        return ifValid(() -> list.list().stream().map(Setting::text).toList()).orElse(List.of());
    }

    private Section mapping(Setting setting) {
        return orEmpty(ifValid(setting::anyKeys).orElse(null));
    }

    private Section orEmpty(@Nullable Section section) {
        return section != null ? section : file.nothing();
    }
}

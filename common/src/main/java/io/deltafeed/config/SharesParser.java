package io.deltafeed.config;

import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.core.TableName;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Reads {@code shares}, down to the tables. */
final class SharesParser {
    private static final Pattern NAME = Pattern.compile("[^ /\\p{Cntrl}]{1,255}");
    /** A scheme has two characters or more, unlike a Windows drive. */
    private static final Pattern URI = Pattern.compile("(?s)\\p{Alpha}[\\p{Alnum}+.-]+:.*");

    private final PublishParser publishing;

    SharesParser(PublishParser publishing) {
        this.publishing = publishing;
    }

    List<ShareConfig> shares(Setting shares) {
        return named(shares, (name, share) -> new ShareConfig(name, schemas(name, share)), "name", "schemas");
    }

    private List<SchemaConfig> schemas(String shareName, Section share) {
        return named(
                share.get("schemas"),
                (name, schema) -> new SchemaConfig(withoutDot(schema), tables(shareName, name, schema)),
                "name",
                "tables");
    }

    private List<TableConfig> tables(String shareName, String schemaName, Section schema) {
        return named(
                schema.get("tables"),
                (name, table) -> table(new TableName(shareName, schemaName, withoutDot(table)), table),
                "name",
                "location",
                "id",
                "auxiliaryLocations",
                "historyShared",
                "startVersion",
                "accessModes",
                "served",
                "keys",
                "policy",
                "publish",
                "cdfEnabled");
    }

    private static <T> List<T> named(Setting list, BiFunction<String, Section, T> reader, String... keys) {
        UniqueNames names = new UniqueNames();
        return list.list().stream()
                .map(entry -> {
                    Section section = entry.section(keys);
                    String name = names.add(section.get("name"));
                    if (!NAME.matcher(name).matches()) {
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

    private TableConfig table(TableName name, Section table) {
        String location = location(table.get("location"));
        // Early releases of the reference server called it cdfEnabled.
        boolean historyShared =
                table.get("historyShared").flag(table.get("cdfEnabled").flag(false));
        long startVersion = table.get("startVersion")
                .optional(version -> version.number(0, Long.MAX_VALUE))
                .orElse(0L);
        PolicyConfig policy = PolicyParser.parse(table.get("policy"));
        List<String> keys = table.get("keys").columnNames();
        PolicyParser.requireKeysKept(table.get("keys"), keys, policy);
        Set<AccessMode> accessModes = accessModes(table.get("accessModes"), policy);
        if (accessModes.contains(AccessMode.DIR) && (!historyShared || startVersion > 0)) {
            throw table.get("accessModes")
                    .error("has dir, whose credentials open the whole history."
                            + " It needs 'historyShared: true' and no 'startVersion'");
        }
        return new TableConfig(
                name,
                table.get("id").optional(Setting::textOrEmpty).filter(id -> !id.isEmpty()),
                location,
                table.get("auxiliaryLocations").list().stream()
                        .map(SharesParser::location)
                        .toList(),
                historyShared,
                startVersion,
                accessModes,
                table.get("publish").isOn()
                        ? Optional.of(publishing.publish(
                                table.get("publish"),
                                new PublishParser.Table(name, isLocal(location), startVersion, keys, policy)))
                        : Optional.empty(),
                table.get("served").flag(true),
                keys,
                policy);
    }

    private static Set<AccessMode> accessModes(Setting setting, PolicyConfig policy) {
        if (!setting.hasValue()) {
            return Set.of(policy.hasRules() ? AccessMode.ROWS : AccessMode.URL);
        }
        Set<AccessMode> modes = setting.list().stream()
                .map(mode -> mode.choice(AccessMode.class))
                .collect(toSet());
        if (modes.isEmpty()) {
            throw setting.error("must have url, dir or rows");
        } else if (modes.contains(AccessMode.DIR) && policy.hasRules()) {
            throw setting.error("has dir, whose credentials open every file, whatever the policy says. Remove it");
        } else if (modes.contains(AccessMode.URL) && policy.hidesColumns()) {
            throw setting.error(
                    "has url, which gives out whole files, with the columns that the policy hides. Remove it");
        }
        return modes;
    }

    private static String location(Setting setting) {
        String text = setting.text();
        return URI.matcher(text).matches() ? text.replaceFirst("(?<=[^/:])/+$", "") : setting.pathAsText();
    }

    private static boolean isLocal(String location) {
        return !URI.matcher(location).matches() || location.regionMatches(true, 0, "file:", 0, 5);
    }
}

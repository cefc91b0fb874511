package io.deltafeed.config;

import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.PublishParser.Stage;
import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.core.TableName;
import io.deltafeed.policy.PolicyConfig;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads one table's settings: those of an entry of {@code tables}, or those that {@code discover} gives a table. Its
 * policy is read beforehand, since policies add up where other settings replace each other.
 */
final class TableParser {
    /** A scheme has two characters or more, unlike a Windows drive. */
    private static final Pattern URI = Pattern.compile("(?s)\\p{Alpha}[\\p{Alnum}+.-]+:.*");

    private final PublishParser publishing;

    TableParser(PublishParser publishing) {
        this.publishing = publishing;
    }

    /** Reads a table that the file lists with its location. */
    TableConfig declared(TableName name, String location, Section table, PolicyConfig policy) {
        Stage stage = CatalogName.isOf(CatalogName.Kind.UNITY, location) ? Stage.AWAITING_KEYS : Stage.DECLARED;
        return parse(name, new TableTemplate.Found(name.table(), location, location, List.of()), stage, table, policy);
    }

    TableConfig found(TableName name, TableTemplate.Found found, Section table, PolicyConfig policy) {
        return parse(name, found, Stage.FOUND, table, policy);
    }

    private TableConfig parse(
            TableName name, TableTemplate.Found found, Stage stage, Section table, PolicyConfig policy) {
        // Early releases of the reference server called it cdfEnabled.
        boolean historyShared =
                table.get("historyShared").flag(table.get("cdfEnabled").flag(false));
        long startVersion = table.get("startVersion")
                .optional(version -> version.number(0, Long.MAX_VALUE))
                .orElse(0L);
        List<String> keys = table.get("keys").optional(Setting::columnNames).orElse(found.primaryKey());
        PolicyParser.requireKeysKept(table.get("keys"), keys, policy);
        boolean isFromShare = CatalogName.isOf(CatalogName.Kind.SHARE, found.location());
        Set<AccessMode> accessModes = accessModes(table.get("accessModes"), policy, isFromShare);
        if (accessModes.contains(AccessMode.DIR) && (!historyShared || startVersion > 0)) {
            throw table.get("accessModes")
                    .error(
                            "has dir, whose credentials open the whole history. It needs 'historyShared: true' and no 'startVersion'");
        }
        return new TableConfig(
                name,
                table.get("id").optional(Setting::textOrEmpty).filter(id -> !id.isEmpty()),
                found.location(),
                table.get("auxiliaryLocations").list().stream()
                        .map(TableParser::auxiliaryLocation)
                        .toList(),
                historyShared,
                startVersion,
                accessModes,
                table.get("publish").isOn()
                        ? Optional.of(publishing.publish(
                                table.get("publish"),
                                new PublishParser.Table(
                                        name,
                                        stage,
                                        isLocal(found.storageLocation()),
                                        isFromShare,
                                        startVersion,
                                        keys,
                                        policy)))
                        : Optional.empty(),
                table.get("served").flag(true),
                keys,
                policy);
    }

    private static Set<AccessMode> accessModes(Setting setting, PolicyConfig policy, boolean isFromShare) {
        if (!setting.hasValue()) {
            return Set.of(policy.hasRules() || isFromShare ? AccessMode.ROWS : AccessMode.URL);
        }
        Set<AccessMode> modes = setting.list().stream()
                .map(mode -> mode.choice(AccessMode.class))
                .collect(toSet());
        if (modes.isEmpty()) {
            throw setting.error("must have url, dir or rows");
        } else if (isFromShare && !modes.equals(Set.of(AccessMode.ROWS))) {
            throw setting.error(
                    "may have only rows for a table from a share, since its files are the provider's to give out");
        } else if (modes.contains(AccessMode.DIR) && policy.hasRules()) {
            throw setting.error("has dir, whose credentials open every file, whatever the policy says. Remove it");
        } else if (modes.contains(AccessMode.URL) && policy.hidesColumns()) {
            throw setting.error(
                    "has url, which gives out whole files, with the columns that the policy hides. Remove it");
        }
        return modes;
    }

    /** A URI, or an absolute path. */
    static String storageLocation(Setting setting) {
        String text = setting.text();
        return URI.matcher(text).matches() ? text.replaceFirst("(?<=[^/:])/+$", "") : setting.pathAsText();
    }

    private static boolean isLocal(String location) {
        return !URI.matcher(location).matches() || location.regionMatches(true, 0, "file:", 0, 5);
    }

    private static String auxiliaryLocation(Setting setting) {
        if (CatalogName.isMeantBy(setting.text())) {
            throw setting.error("must be a folder in storage, not a name in a catalog or a share");
        }
        return storageLocation(setting);
    }
}

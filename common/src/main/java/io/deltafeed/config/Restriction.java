package io.deltafeed.config;

import static io.deltafeed.config.ValidParts.ifValid;
import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.policy.PolicyConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a table's settings in a rejected file allow at most. Applying it takes away, and never adds. */
record Restriction(
        PolicyConfig policy,
        boolean historyShared,
        long startVersion,
        Optional<Set<AccessMode>> accessModes,
        boolean served,
        boolean published) {
    /** For a table that the file no longer has. */
    static final Restriction WITHDRAWN =
            new Restriction(PolicyConfig.NONE, true, 0, Optional.of(Set.of()), false, false);

    /**
     * Only what is written counts, and no default, since a typo may have hidden a key.
     *
     * @param inUse has the {@code hashKey} for a policy that names none
     */
    static Restriction of(Section table, PolicyConfig inUse) {
        return new Restriction(
                ifValid(table.get("policy"), policy -> PolicyParser.parse(policy, inUse))
                        .orElse(PolicyConfig.NONE),
                ifValid(table.get("historyShared"), shared -> shared.flag(true)).orElse(true),
                ifValid(table.get("startVersion"), version -> version.number(0, Long.MAX_VALUE))
                        .orElse(0L),
                ifValid(
                                table.get("accessModes"),
                                modes -> modes.list().stream()
                                        .map(mode -> mode.choice(AccessMode.class))
                                        .collect(toSet()))
                        .filter(modes -> !modes.isEmpty()),
                ifValid(table.get("served"), served -> served.flag(true)).orElse(true),
                ifValid(table.get("publish"), Setting::isOn).orElse(true));
    }

    Restriction policyAlone() {
        return new Restriction(policy, true, 0, Optional.empty(), true, true);
    }

    static TableConfig applyAll(List<Restriction> restrictions, TableConfig table) {
        TableConfig restricted = table;
        for (Restriction restriction : restrictions) {
            restricted = restriction.apply(restricted);
        }
        return restricted;
    }

    private TableConfig apply(TableConfig table) {
        PolicyConfig joined = join(table.policy());
        boolean hasNewRules = !joined.equals(table.policy());
        boolean history = historyShared && table.historyShared();
        long start = Math.max(startVersion, table.startVersion());

        Set<AccessMode> modes = new HashSet<>(table.accessModes());
        accessModes.ifPresent(modes::retainAll);
        if (joined.hasRules() || !history || start > 0) {
            modes.remove(AccessMode.DIR);
        }
        if (joined.hidesColumns()
                || (hasNewRules && accessModes.isEmpty() && !table.policy().hasRules())) {
            modes.remove(AccessMode.URL);
        }
        // As in a good file, a first rule turns the lines off.
        boolean endsLines =
                joined.hidesColumns() || (hasNewRules && !table.policy().hasRules());
        return new TableConfig(
                table.name(),
                table.id(),
                table.location(),
                table.auxiliaryLocations(),
                history,
                start,
                modes,
                table.publish()
                        .filter(publish ->
                                published && (!endsLines || publish.rows().isPresent()))
                        .map(publish -> endsLines ? publish.withoutLines() : publish),
                served && table.served(),
                table.keys(),
                joined);
    }

    /** The hashes keep their key. If the two policies include no column in common, every column is excluded. */
    private PolicyConfig join(PolicyConfig inUse) {
        if (!policy.hasRules()) {
            return inUse;
        }
        boolean isDisjoint = !inUse.include().isEmpty()
                && inUse.include().stream().noneMatch(policy::includes)
                && policy.include().stream().noneMatch(inUse::includes);
        return inUse.narrowedBy(new PolicyConfig(
                isDisjoint ? List.of() : policy.include(),
                isDisjoint ? inUse.include() : policy.exclude(),
                policy.excludeIfPresent(),
                policy.mask(),
                inUse.hashKey().or(policy::hashKey),
                policy.conditions(),
                List.of()));
    }
}

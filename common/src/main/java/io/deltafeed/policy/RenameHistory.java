package io.deltafeed.policy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.actions.Metadata;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import java.util.List;

/**
 * Searches a table's log for a column that was renamed away from {@code excludeIfPresent}. Any other rule then names
 * nothing, which stops the table. To this rule, a reader that starts after the rename only sees a table that lacks it.
 */
final class RenameHistory {
    private record Cleared(PolicyConfig policy, Metadata latest) {}

    /** The search is repeated only when a table's metadata has changed, and not for each request. */
    private static final Cache<DeltaTable, Cleared> CLEARED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private final PolicyConfig policy;
    private final DeltaTable table;
    private final Struct latest;

    private RenameHistory(PolicyConfig policy, DeltaTable table, Struct latest) {
        this.policy = policy;
        this.table = table;
        this.latest = latest;
    }

    /** Fails with {@code POLICY_MISMATCH} unless the policy also hides each such column under its new name. */
    static void requireCovered(PolicyConfig policy, DeltaTable table, long latestVersion, Metadata latest) {
        Cleared cleared = new Cleared(policy, latest);
        if (policy.excludeIfPresent().isEmpty() || cleared.equals(CLEARED.getIfPresent(table))) {
            return;
        }
        RenameHistory history = new RenameHistory(policy, table, latest.schema());
        long firstVersion = Math.min(table.earliestVersion(), latestVersion);
        Metadata first = table.stateAt(firstVersion).metadata();
        // A column that is older than column mapping has its first name as its physical name.
        history.compare(underPhysicalNames(first.schema()), first.schema(), "An earlier version");
        history.search(firstVersion, first, latestVersion, latest);
        CLEARED.put(table, cleared);
    }

    /** Halves the range until it has each change of the metadata, which spares reading every commit. */
    private void search(long fromVersion, Metadata from, long toVersion, Metadata to) {
        if (from.equals(to) || !(canRename(from) || canRename(to))) {
            return;
        } else if (toVersion - fromVersion <= 1) {
            compare(from.schema(), to.schema(), "Version " + toVersion);
            return;
        }
        long middleVersion = (fromVersion + toVersion) >>> 1;
        Metadata middle;
        try {
            middle = table.stateAt(middleVersion).metadata();
        } catch (DeltafeedException e) {
            if (!e.code().isVersionGone()) {
                throw e;
            }
            compare(from.schema(), to.schema(), "A version up to " + toVersion);
            return;
        }
        search(fromVersion, from, middleVersion, middle);
        search(middleVersion, middle, toVersion, to);
    }

    private void compare(Struct before, Struct after, String renamer) {
        new ColumnRules(policy, after, List.of(latest))
                .requireCovering(
                        policy.excludeIfPresent().stream().flatMap(name -> ColumnPath.allNamed(name, before)), renamer);
    }

    private static boolean canRename(Metadata metadata) {
        return !metadata.columnMappingMode().equals("none");
    }

    private static Struct underPhysicalNames(Struct struct) {
        return new Struct(struct.fields().stream()
                .map(field -> new Field(
                        field.physicalName(),
                        field.type().mapStructs(RenameHistory::underPhysicalNames),
                        field.physicalName(),
                        field.id(),
                        field.source(),
                        field.lookalikes(),
                        field.hashed()))
                .toList());
    }
}

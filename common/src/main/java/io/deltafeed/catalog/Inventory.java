package io.deltafeed.catalog;

import static java.util.Objects.requireNonNull;

import io.deltafeed.config.Config;
import io.deltafeed.config.SchemaConfig;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableLookup;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.runtime.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A configuration's tables at one moment: those that it lists, and those that have been found. Immutable. */
public final class Inventory {
    private final Config declared;
    private final Config config;
    private final Sources sources;
    private final Map<TableName, DeltaTable> logs;
    private final List<Notice> notices;
    private final Set<List<String>> unlistedSchemas;

    Inventory(
            Config declared,
            List<ShareConfig> shares,
            Sources sources,
            Map<TableName, DeltaTable> logs,
            List<Notice> notices,
            Set<List<String>> unlistedSchemas) {
        this.declared = declared;
        this.config = declared.withShares(shares);
        this.sources = sources;
        this.logs = new HashMap<>(logs);
        this.notices = List.copyOf(notices);
        this.unlistedSchemas = Set.copyOf(unlistedSchemas);
    }

    /** The configuration as it was loaded. */
    public Config declared() {
        return declared;
    }

    /** The configuration as if it listed each table that has been found, with the keys that a catalog gives. */
    public Config config() {
        return config;
    }

    public Sources sources() {
        return sources;
    }

    /** The log of one of {@link #config}'s tables. It is the same object as in the previous inventory, unless the table has changed. */
    public DeltaTable logOf(TableConfig table) {
        return requireNonNull(logs.get(table.name()));
    }

    /**
     * Looks at one table of each store, in the background. A store's first call loads its client, logs in and connects,
     * which a service can have done while the rest of it starts.
     */
    public void warmUpStores() {
        Set<String> seen = new HashSet<>();
        for (TableConfig table : config.tables()) {
            DeltaTable log = logOf(table);
            if (seen.add(log.lane().store())) {
                log.lane().blocking(Workload.SMALL).execute(() -> lookAt(log));
            }
        }
    }

    private static void lookAt(DeltaTable log) {
        try {
            log.head();
        } catch (RuntimeException e) {
            // Whoever needs the table meets this failure too, and reports it.
        }
    }

    public List<Notice> notices() {
        return notices;
    }

    long count(Notice.Kind kind) {
        return notices.stream().filter(notice -> notice.kind() == kind).count();
    }

    /** False for a schema with {@code discover} until a listing has succeeded. It must not pass for an empty one. */
    public boolean isListed(String share, String schema) {
        return !unlistedSchemas.contains(List.of(share, schema));
    }

    /** Fails if tables may be missing. */
    public void requireComplete() {
        notices.stream()
                .filter(notice -> notice.kind() == Notice.Kind.FAILED)
                .findFirst()
                .ifPresent(failed -> {
                    throw ErrorCode.STORAGE_UNAVAILABLE.error(failed.toString());
                });
    }

    /** The one table among these that a name means, of an inventory that was read for that name. */
    public TableConfig only(List<TableConfig> tables, String name, String kind) {
        if (TableLookup.matching(tables, name).isEmpty() && whyMissing().isPresent()) {
            requireComplete();
            throw ErrorCode.INVALID_CONFIGURATION.error(whyMissing().get().toString());
        }
        return TableLookup.only(tables, name, kind);
    }

    /** With only the tables that these names may mean, and no notices. It fails for a name that means none. */
    public Inventory narrowedTo(List<String> names) {
        Set<TableName> wanted = new HashSet<>();
        for (String name : names) {
            List<TableConfig> found = TableLookup.matching(config.tables(), name);
            (found.isEmpty() ? List.of(only(config.tables(), name, "configured")) : found)
                    .forEach(table -> wanted.add(table.name()));
        }
        List<ShareConfig> shares = config.shares().stream()
                .map(share -> new ShareConfig(
                        share.name(),
                        share.schemas().stream()
                                .map(schema -> new SchemaConfig(
                                        schema.name(),
                                        schema.tables().stream()
                                                .filter(table -> wanted.contains(table.name()))
                                                .toList()))
                                .toList()))
                .toList();
        return new Inventory(declared, shares, sources, logs, List.of(), unlistedSchemas);
    }

    /** The first notice that says why a table may be missing. */
    public Optional<Notice> whyMissing() {
        return notices.stream()
                .filter(notice -> notice.kind() != Notice.Kind.UNMATCHED)
                .findFirst();
    }

    boolean wasAbsent(TableName table) {
        DeltaTable log = logs.get(table);
        return log != null && log.wasAbsent();
    }
}

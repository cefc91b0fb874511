package io.deltafeed.catalog;

import static java.util.Objects.requireNonNullElseGet;

import io.deltafeed.config.Config;
import io.deltafeed.config.SchemaConfig;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes each inventory from a configuration and what its lookouts have seen. One thread at a time. */
final class Stocktaking {

    private final Sources sources;
    private final Lookouts lookouts;

    /** A table is opened anew at any change, so that no stream that waits on it outlasts its policy. */
    private Map<LocatedTable, DeltaTable> open = Map.of();

    Stocktaking(Sources sources, Lookouts lookouts) {
        this.sources = sources;
        this.lookouts = lookouts;
    }

    Sources sources() {
        return sources;
    }

    Inventory take(Config config) {
        Round round = new Round(new Guards(config, name -> lookouts.nameOf(name).map(Lookout::sight)));
        List<ShareConfig> shares = config.shares().stream()
                .map(share -> new ShareConfig(
                        share.name(),
                        share.schemas().stream()
                                .map(schema -> round.fill(share.name(), schema))
                                .toList()))
                .toList();
        open = round.stillOpen;
        return new Inventory(config, shares, sources, round.logs, round.notices, round.unlisted);
    }

    /** @param finder would notice if the table had gone, or its name pointed elsewhere */
    private DeltaTable openAnew(LocatedTable member, @Nullable Lookout<?> finder) {
        TableConfig table = member.config();
        if (member.place() instanceof LocatedTable.Unknown reason) {
            return sources.unlocated(table.name(), reason.code().error(reason.message()));
        }
        TableEntry entry = ((LocatedTable.Known) member.place()).entry();
        return sources.open(
                table.name(), entry, table.auxiliaryLocations(), finder == null ? () -> {} : finder::lookSoon);
    }

    private final class Round {
        private final Map<LocatedTable, DeltaTable> stillOpen = new HashMap<>();
        private final Map<TableName, DeltaTable> logs = new HashMap<>();
        private final List<Notice> notices = new ArrayList<>();
        private final Set<List<String>> unlisted = new HashSet<>();
        private final Guards guards;

        Round(Guards guards) {
            this.guards = guards;
        }

        /** The listed tables in the file's order, then the found ones. */
        SchemaConfig fill(String share, SchemaConfig schema) {
            List<TableConfig> tables = new ArrayList<>();
            for (TableConfig table : schema.tables()) {
                tables.add(lookouts.nameOf(table.location())
                        .map(name -> open(
                                LocatedTable.named(
                                        table,
                                        schema.templates().get(table.name().table()),
                                        name.sight()),
                                name))
                        .orElseGet(() -> open(LocatedTable.listed(table), null)));
            }
            lookouts.listingOf(share, schema).ifPresent(listing -> {
                Lookout.Sight<Findings> sight = listing.sight();
                if (sight.answer() == null) {
                    unlisted.add(List.of(share, schema.name()));
                }
                new Admissions(
                                share,
                                schema,
                                schema.discover().orElseThrow(),
                                guards,
                                lookouts::isOfInterest,
                                notices::add)
                        .of(sight)
                        .forEach(member -> tables.add(open(member, listing)));
            });
            return new SchemaConfig(schema.name(), tables);
        }

        private TableConfig open(LocatedTable member, @Nullable Lookout<?> finder) {
            DeltaTable log = requireNonNullElseGet(open.get(member), () -> openAnew(member, finder));
            stillOpen.put(member, log);
            logs.put(member.config().name(), log);
            return member.config();
        }
    }
}

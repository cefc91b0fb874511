package io.deltafeed.catalog;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.config.Guard;
import io.deltafeed.config.SchemaConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a listing's tables join a schema, and with which settings. It depends on the listing and the file
 * alone, so that processes which found the tables in another order still agree.
 */
final class Admissions {
    private final String subject;
    private final DiscoveryConfig discover;
    private final Set<String> listedNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> listedLocations = new HashSet<>();
    private final Map<String, TableTemplate> overrides = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Guards guards;
    private final Predicate<String> ofInterest;
    private final Consumer<Notice> notices;

    Admissions(
            String share,
            SchemaConfig schema,
            DiscoveryConfig discover,
            Guards guards,
            Predicate<String> ofInterest,
            Consumer<Notice> notices) {
        this.subject = share + "." + schema.name();
        this.discover = discover;
        this.guards = guards;
        this.ofInterest = ofInterest;
        this.notices = notices;
        for (TableConfig listed : schema.tables()) {
            listedNames.add(listed.name().table());
            listedLocations.add(listed.location());
        }
        discover.overrides().forEach(override -> overrides.put(override.name(), override));
    }

    /** Gives the tables that may be shared, in the order of their names. */
    List<LocatedTable> of(Lookout.Sight<Findings> sight) {
        if (sight.failure() != null) {
            note(
                    Notice.Kind.FAILED,
                    "The tables of " + discover.location() + " cannot be listed. "
                            + sight.failure().getMessage());
        }
        Findings findings = sight.answer();
        if (findings == null) {
            return List.of();
        }
        Listing listing = findings.listing();
        List<Guard> unmatched = guards.unmatchedIn(discover, listing);
        HoldBack holdBack = new HoldBack(unmatched, findings.guardedColumns());
        Map<String, List<TableEntry>> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        listing.tables().stream()
                .filter(table -> isCandidate(table.name()))
                .forEach(table -> spellings
                        .computeIfAbsent(table.name(), first -> new ArrayList<>())
                        .add(table));
        List<LocatedTable> members = spellings.values().stream()
                .flatMap(alike -> choose(alike).stream())
                .flatMap(table -> admit(table, holdBack).stream())
                .map(member -> unlessDenied(member, sight.failure()))
                .toList();
        noteRest(listing, spellings.keySet(), unmatched);
        unmatched.forEach(
                guard -> note(
                        Notice.Kind.UNMATCHED,
                        "The entry " + quote(guard.entry().toString())
                                + " has a policy, and 'discover' finds no such table."
                                + " Tables with a column of that policy are held back. Correct the entry, or remove it if its table is gone."));
        return members;
    }

    /** A catalog that refuses the listing no longer says what may be read, and own credentials would read on. */
    private static LocatedTable unlessDenied(LocatedTable member, @Nullable DeltafeedException failure) {
        return failure != null && failure.code() == ErrorCode.CATALOG_DENIED
                ? new LocatedTable(member.config(), new LocatedTable.Unknown(failure))
                : member;
    }

    /** The patterns are applied again, so that a table that a reload excludes leaves even while listings fail. */
    private boolean isCandidate(String name) {
        return ofInterest.test(name) && discover.wants(name) && !listedNames.contains(name);
    }

    private Optional<TableEntry> choose(List<TableEntry> alike) {
        if (alike.size() == 1) {
            return Optional.of(alike.get(0));
        }
        TableTemplate override = overrides.get(alike.get(0).name());
        Optional<TableEntry> chosen = alike.stream()
                .filter(table -> override != null && override.name().equals(table.name()))
                .findFirst();
        alike.stream()
                .filter(table -> !chosen.equals(Optional.of(table)))
                .forEach(table -> leaveOut(
                        table,
                        "Another table's name differs from it only in case, and clients cannot tell the two apart."
                                + " Rename one, or list each under 'tables' with its location."));
        return chosen;
    }

    private Optional<LocatedTable> admit(TableEntry table, HoldBack holdBack) {
        TableTemplate override = overrides.get(table.name());
        TableConfig config;
        try {
            config = requireNonNullElse(override, discover.defaults()).fill(table.asFound(table.name()));
        } catch (DeltafeedException unsuitable) {
            leaveOut(table, table.explain(unsuitable));
            return Optional.empty();
        }
        // An override with a policy says what may leave under this name, whatever other entries say for theirs.
        Optional<Guard> own = Optional.ofNullable(override).flatMap(entry -> guards.of(entry.fullName()));
        Optional<Guard> other = own.isPresent() ? Optional.empty() : guards.naming(table);
        if (other.isPresent()) {
            leaveOut(
                    table.name(),
                    "It is the table of " + other.get().entry() + ", which has a policy. Add it to 'exclude';"
                            + " or, to share it here too, list it under 'tables' with its location.");
            return Optional.empty();
        }
        return Optional.of(guards.doubtAbout(table)
                .filter(doubt -> own.isEmpty())
                .map(doubt -> new LocatedTable(config, doubt))
                .orElseGet(() -> holdBack.apply(config, table, own)));
    }

    private void noteRest(Listing listing, Set<String> candidates, List<Guard> unmatched) {
        listing.refused().forEach((name, reason) -> {
            if (isCandidate(name)) {
                leaveOut(name, reason);
            }
        });
        listing.unknown().forEach((name, fault) -> {
            if (isCandidate(name)) {
                note(
                        Notice.Kind.FAILED,
                        CatalogName.isMeantBy(discover.location())
                                ? "The table " + quote(name) + " cannot be looked into. " + fault
                                : "The folder " + quote(name) + " cannot be looked into. " + fault
                                        + " If it is no table, add it to 'exclude'.");
            }
        });
        Set<TableName> noted = unmatched.stream().map(Guard::entry).collect(Collectors.toSet());
        overrides.values().stream()
                .filter(override -> !noted.contains(override.fullName()))
                .map(TableTemplate::name)
                .filter(name -> ofInterest.test(name) && !candidates.contains(name))
                .forEach(
                        name -> note(
                                Notice.Kind.UNMATCHED,
                                "The entry " + quote(name)
                                        + " has no location, and 'discover' finds no such table. Check its name, 'include' and 'exclude'."));
    }

    /** Nothing is missing if the file shares the table under another name. */
    private void leaveOut(TableEntry table, String reason) {
        if (!listedLocations.contains(table.location())) {
            leaveOut(table.name(), reason);
        }
    }

    private void leaveOut(String name, String reason) {
        note(Notice.Kind.LEFT_OUT, "The table " + quote(name) + " is left out. " + reason);
    }

    private void note(Notice.Kind kind, String text) {
        notices.accept(new Notice(subject, kind, text));
    }

    /** A name comes from whoever writes the lake, and must not start a log line of its own. */
    private static String quote(String name) {
        return Json.MAPPER.writeValueAsString(name);
    }
}

package io.deltafeed.catalog;

import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Threads;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the Delta tables directly under one folder, again and again. Telling a table from another folder takes a call
 * to storage, so a scan makes that call only for the new folders and for a few of the known. One thread at a time.
 */
final class FolderDiscovery {

    private static final int PROBES_AT_ONCE = 16;

    /** How many of the folders that had no log are tried again in each scan. */
    private static final int OTHERS_PER_SCAN = 20;

    /** One known table is tried again for each page of the listing, since a drop may leave the folder behind. */
    private static final int NAMES_PER_PAGE = 1000;

    /** A writer puts data files into a new table before its log. So a new folder goes first, for this many scans. */
    private static final int EAGER_PROBES = 10;

    /**
     * What the last probe of a folder found.
     *
     * @param fault why it could not tell; the folder is then still what it was before
     */
    private record Probed(boolean isTable, @Nullable DeltafeedException fault, long scan, int eagerProbesLeft) {
        /** A folder that others have vouched for, and that this process has never probed. */
        static final Probed ON_TRUST = new Probed(true, null, -1, 0);
    }

    /**
     * What is known of a folder's table from elsewhere, by its name.
     *
     * @param seemsGone whether it is to be probed again, as when a reader of it has found no log
     * @param isVouchedFor whether the first scan of a large lake may do without its probe, for as long as this holds
     */
    record Hints(Predicate<String> seemsGone, Predicate<String> isVouchedFor) {
        static final Hints NONE = new Hints(name -> false, name -> false);
    }

    private final String location;
    private final Map<String, Probed> folders = new HashMap<>();
    private long scan;

    FolderDiscovery(String location) {
        this.location = location;
    }

    Listing scan(TableFiles files, Predicate<String> wanted, Hints hints) {
        Set<String> names = namesIn(files, wanted);
        folders.keySet().retainAll(names);
        if (scan == 0 && names.size() > NAMES_PER_PAGE) {
            names.stream().filter(hints.isVouchedFor()).forEach(name -> folders.put(name, Probed.ON_TRUST));
        }
        probeAll(files, due(names, hints));
        scan++;
        List<TableEntry> tables = new ArrayList<>();
        Map<String, DeltafeedException> faults = new TreeMap<>();
        folders.forEach((name, probed) -> {
            if (probed.isTable()) {
                tables.add(TableEntry.at(name, DiscoveryConfig.locationIn(location, name)));
            } else if (probed.fault() != null) {
                faults.put(name, probed.fault());
            }
        });
        if (tables.isEmpty() && faults.size() > 1 && faults.size() == folders.size()) {
            throw faults.values().iterator().next();
        }
        Map<String, String> unknown = new HashMap<>();
        faults.forEach((name, fault) -> unknown.put(name, fault.getMessage()));
        return new Listing(tables, Map.of(), unknown);
    }

    private static Set<String> namesIn(TableFiles files, Predicate<String> wanted) {
        Set<String> names = new HashSet<>();
        Location root = files.root();
        files.folders(root).map(Location::name).forEach(name -> {
            if (name.equals(FolderProbe.LOG_FOLDER)) {
                throw ErrorCode.INVALID_CONFIGURATION.error(
                        "It is a table itself. Give 'discover' the folder above it, or list it under 'tables'.");
            } else if (FolderProbe.mayHoldTables(name) && wanted.test(name)) {
                names.add(name);
                Listing.requireWithinLimit(names.size());
            }
        });
        // An absent folder lists as an empty one, and a disk that is not mounted must not look like an empty lake.
        if (root.isLocal()
                && !Files.isDirectory(Path.of(URI.create(files.uri(root).replaceFirst("^file://[^/]*", "file://"))))) {
            throw ErrorCode.TABLE_NOT_FOUND.error("There is no such folder.");
        }
        return names;
    }

    private Set<String> due(Set<String> names, Hints hints) {
        Set<String> due = new HashSet<>();
        for (String name : names) {
            Probed known = folders.get(name);
            if (known == null
                    || (known.fault() != null && known.fault().isPassing())
                    || (known.isTable() && hints.seemsGone().test(name))
                    || (known.equals(Probed.ON_TRUST) && !hints.isVouchedFor().test(name))) {
                due.add(name);
            }
        }
        due.addAll(inTurn(true, 1 + names.size() / NAMES_PER_PAGE));
        due.addAll(inTurn(false, OTHERS_PER_SCAN));
        return due;
    }

    private List<String> inTurn(boolean tables, int count) {
        Comparator<Probed> order = Comparator.comparingInt((Probed probed) -> -probed.eagerProbesLeft())
                .thenComparingLong(Probed::scan);
        return folders.entrySet().stream()
                .filter(folder -> folder.getValue().isTable() == tables)
                .sorted(Map.Entry.comparingByValue(order))
                .limit(count)
                .map(Map.Entry::getKey)
                .toList();
    }

    private void probeAll(TableFiles files, Set<String> names) {
        ExecutorService threads = Threads.pool("probe", PROBES_AT_ONCE);
        try {
            Map<String, Future<Probed>> probes = new HashMap<>();
            for (String name : names) {
                Probed before = folders.getOrDefault(name, new Probed(false, null, scan, scan == 0 ? 0 : EAGER_PROBES));
                probes.put(name, threads.submit(() -> probe(files, name, before)));
            }
            probes.forEach((name, probe) -> folders.put(name, Threads.join(probe)));
        } finally {
            threads.shutdownNow();
        }
    }

    private Probed probe(TableFiles files, String name, Probed before) {
        int eagerProbesLeft = Math.max(0, before.eagerProbesLeft() - 1);
        try {
            boolean isTable = FolderProbe.isTable(files, files.root().child(name));
            return new Probed(isTable, null, scan, isTable ? 0 : eagerProbesLeft);
        } catch (DeltafeedException fault) {
            return new Probed(before.isTable(), fault, scan, eagerProbesLeft);
        }
    }
}

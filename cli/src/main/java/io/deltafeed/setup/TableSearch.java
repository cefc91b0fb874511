package io.deltafeed.setup;

import io.deltafeed.catalog.FolderProbe;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

/** Finds the Delta tables at or under a location. It does not look inside a table, or inside a hidden folder. */
final class TableSearch {

    /** Each costs two storage calls, and a lake may hold millions that have nothing to do with Delta. */
    private static final int MAX_OTHER_FOLDERS = 20_000;

    private final TableFiles files;
    private final BiConsumer<List<String>, DeltafeedException> onUnreadable;
    private final List<List<String>> found = new ArrayList<>();
    private int otherFolders;

    private TableSearch(TableFiles files, BiConsumer<List<String>, DeltafeedException> onUnreadable) {
        this.files = files;
        this.onUnreadable = onUnreadable;
    }

    /** Each table as the names of the folders that lead to it, in order. */
    static List<List<String>> under(TableFiles files, BiConsumer<List<String>, DeltafeedException> onUnreadable) {
        TableSearch search = new TableSearch(files, onUnreadable);
        search.visit(files.root(), List.of());
        return search.found;
    }

    private void visit(Location folder, List<String> path) {
        List<Location> children;
        try {
            if (FolderProbe.isTable(files, folder)) {
                found.add(path);
                return;
            }
            children = files.folders(folder)
                    .filter(child -> FolderProbe.mayHoldTables(child.name()))
                    .toList();
        } catch (DeltafeedException e) {
            if (path.isEmpty() || e.isPassing()) {
                throw e;
            }
            onUnreadable.accept(path, e);
            return;
        }
        if (++otherFolders > MAX_OTHER_FOLDERS) {
            throw ErrorCode.INVALID_REQUEST.error(files.root() + " has more than " + MAX_OTHER_FOLDERS
                    + " folders that are not Delta tables. Name a location closer to the tables.");
        }
        children.stream().sorted(Comparator.comparing(Location::name)).forEach(child -> {
            List<String> longer = new ArrayList<>(path);
            longer.add(child.name());
            visit(child, longer);
        });
    }
}

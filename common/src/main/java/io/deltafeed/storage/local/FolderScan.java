package io.deltafeed.storage.local;

import io.deltafeed.storage.Location;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The names in a local folder, without a look at any file.
 *
 * <p>The system reads a large folder in several steps and in no order. Of two commits made meanwhile it may show only
 * the later, which would look like a missing commit. A second scan has all that is older than what the first saw.
 */
final class FolderScan {
    // Fewer fit in one step, during which the folder is locked.
    private static final int MANY_ENTRIES = 100;
    private static final long COARSEST_FILE_TIME_MILLIS = 2000;
    private static final String AFTER_DIGITS = ":";

    private final SortedMap<String, Path> wanted = new TreeMap<>();
    private int seen;

    private FolderScan(Path folder, String afterName) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                seen++;
                String name = nameOf(entry);
                if (name.compareTo(afterName) > 0) {
                    wanted.put(name, entry);
                }
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException(e);
        }
    }

    static SortedMap<String, Path> after(Path folder, String afterName) throws IOException {
        long quietSince = System.currentTimeMillis() - COARSEST_FILE_TIME_MILLIS;
        FolderScan first = new FolderScan(folder, afterName);
        SortedMap<String, Path> versions = first.wanted.headMap(AFTER_DIGITS);
        if (first.seen >= MANY_ENTRIES
                && !versions.isEmpty()
                && Files.getLastModifiedTime(folder).toMillis() >= quietSince) {
            first.wanted.putAll(new FolderScan(folder, afterName).wanted.headMap(versions.lastKey()));
        }
        return first.wanted;
    }

    private static String nameOf(Path entry) {
        String name = entry.getFileName().toString();
        boolean lostToLocale = name.indexOf('\uFFFD') >= 0;
        return lostToLocale ? Location.of(entry).name() : name;
    }
}

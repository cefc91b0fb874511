package io.deltafeed.storage.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.spi.CallCounts;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.Store;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One table's files on a local disk. A symbolic link may lead anywhere inside the table's roots, but not out. */
public final class LocalStore implements Store {
    private final List<Location> roots;
    private final Function<UrlTerms, UrlSigner> signers;
    private final FolderWatcher watcher;
    private final CallCounts calls;

    public LocalStore(
            List<Location> roots, Function<UrlTerms, UrlSigner> signers, FolderWatcher watcher, CallCounts calls) {
        this.roots = roots;
        this.signers = signers;
        this.watcher = watcher;
        this.calls = calls;
    }

    @Override
    public Sequence<StoredFile> list(Location folder, String namePrefix, String afterName) {
        return Sequence.of(entries(folder, afterName).entrySet())
                .filter(entry -> entry.getKey().startsWith(namePrefix))
                .map(entry -> describe(folder.child(entry.getKey()), entry.getValue()));
    }

    @Override
    public Sequence<Location> folders(Location folder) {
        return Sequence.of(entries(folder, "").entrySet())
                .filter(entry -> Files.isDirectory(entry.getValue(), NOFOLLOW_LINKS))
                .map(Map.Entry::getKey)
                .map(folder::child);
    }

    private SortedMap<String, Path> entries(Location folder, String afterName) {
        calls.add(StorageCall.LIST);
        try {
            return FolderScan.after(realPath(folder), afterName);
        } catch (IOException e) {
            throwUnlessMissing(folder, e);
            return new TreeMap<>();
        }
    }

    @Override
    public Optional<StoredFile> stat(Location file) {
        calls.add(StorageCall.STAT);
        try {
            return Optional.ofNullable(describe(file, realPath(file)));
        } catch (IOException e) {
            throwUnlessMissing(file, e);
            return Optional.empty();
        }
    }

    /** Null for what is gone, or is not a regular file: opening a named pipe would never return. */
    private static @Nullable StoredFile describe(Location file, Path path) {
        try {
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            if (!found.isRegularFile()) {
                return null;
            }
            // An inode alone is not enough: a rewrite in place keeps it, and a new file often reuses it.
            String tag = found.fileKey() + "/" + found.size() + "/"
                    + found.lastModifiedTime().to(TimeUnit.NANOSECONDS);
            return new StoredFile(file, found.size(), found.lastModifiedTime().toMillis(), tag);
        } catch (IOException e) {
            throwUnlessMissing(file, e);
            return null;
        }
    }

    @Override
    public InputStream open(StoredFile file) {
        return open(
                file.location(),
                0,
                file.size(),
                found -> file.tag().isEmpty()
                        ? file.size() == found.size()
                        : file.tag().equals(found.tag()));
    }

    @Override
    public InputStream open(Location file, long offset, long length) {
        return open(file, offset, length, found -> true);
    }

    private InputStream open(Location file, long offset, long length, Predicate<StoredFile> isAsListed) {
        calls.add(StorageCall.READ);
        try {
            Path path = realPath(file);
            StoredFile found = describe(file, path);
            if (found == null) {
                throw StorageErrors.missing(file);
            }
            if (!isAsListed.test(found)) {
                throw StorageErrors.changed(file);
            }
            FileChannel channel = FileChannel.open(path, READ, NOFOLLOW_LINKS);
            InputStream stream = new LocalStream(file, channel, offset, Math.min(offset + length, found.size()));
            if (!found.equals(describe(file, path))) {
                stream.close();
                throw StorageErrors.changed(file);
            }
            return stream;
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    @Override
    public UrlSigner signer(UrlTerms terms) {
        return signers.apply(terms);
    }

    @Override
    public Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        return Optional.of(watcher.watch(pathOf(folder), onChange));
    }

    private Path realPath(Location location) throws IOException {
        Path path = pathOf(location);
        Path real = path.toRealPath();
        if (real.equals(path)) {
            return real;
        }
        for (Location root : roots) {
            if (root.isLocal()
                    && Files.exists(pathOf(root))
                    && real.startsWith(pathOf(root).toRealPath())) {
                return real;
            }
        }
        throw ErrorCode.PATH_OUTSIDE_TABLE.error("The path " + UriPaths.quote(location)
                + " leads outside the table's location through a symbolic link. If the table has files there, add"
                + " that place to its auxiliaryLocations.");
    }

    /** Through a URI, which gives the name's UTF-8 bytes to the system whatever the process's locale is. */
    private static Path pathOf(Location location) {
        try {
            return Path.of(URI.create("file:///" + UriPaths.encode(location.path())));
        } catch (IllegalArgumentException e) {
            throw ErrorCode.PATH_OUTSIDE_TABLE.error(UriPaths.quote(location) + " is not a path on this system.", e);
        }
    }

    private static void throwUnlessMissing(Location location, IOException cause) {
        DeltafeedException failure = failure(location, cause);
        if (failure.code() != ErrorCode.FILE_MISSING) {
            throw failure;
        }
    }

    static DeltafeedException failure(Location location, IOException cause) {
        if (cause instanceof AccessDeniedException) {
            return StorageErrors.denied(location, "the user that runs deltafeed may not read it");
        }
        if (cause instanceof NoSuchFileException || cause instanceof NotDirectoryException || isBelowAFile(location)) {
            return StorageErrors.missing(location);
        }
        return StorageErrors.unreachable(location, cause);
    }

    private static boolean isBelowAFile(Location location) {
        for (Path path = pathOf(location).getParent(); path != null; path = path.getParent()) {
            if (Files.isRegularFile(path)) {
                return true;
            }
        }
        return false;
    }
}

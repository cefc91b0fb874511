package io.deltafeed.storage;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.spi.Store;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds every call to the table's roots, then passes it to the store of the root that it lies in. */
final class ConfinedFiles implements TableFiles {
    private final Supplier<List<Root>> parseRoots;
    private final BiFunction<List<Location>, Location, Store> stores;
    private final Supplier<UrlTerms> terms;
    private volatile @Nullable List<Root> parsed;

    /** Nothing is parsed or connected to before its first use, so that a bad location fails this table alone. */
    ConfinedFiles(
            Supplier<List<Root>> parseRoots,
            BiFunction<List<Location>, Location, Store> stores,
            Supplier<UrlTerms> terms) {
        this.parseRoots = parseRoots;
        this.stores = stores;
        this.terms = terms;
    }

    private List<Root> parsed() {
        List<Root> roots = parsed;
        if (roots == null) {
            roots = parseRoots.get();
            parsed = roots;
        }
        return roots;
    }

    @Override
    public List<Location> roots() {
        return parsed().stream().map(Root::location).toList();
    }

    @Override
    public Location root() {
        return parsed().get(0).location();
    }

    @Override
    public Location resolve(Location folder, String uriPath) {
        Location file = locate(folder, uriPath);
        if (file == null) {
            throw outside(uriPath);
        }
        rootOf(file);
        return file;
    }

    private static @Nullable Location locate(Location folder, String uriPath) {
        StorageUri uri = StorageUri.split(uriPath);
        if (uri == null) {
            String decoded = UriPaths.decode(uriPath);
            String path = UriPaths.normalize(decoded.startsWith("/") ? decoded : folder.path() + "/" + decoded);
            return path == null ? null : new Location(folder.scheme(), folder.authority(), path);
        }
        String scheme = uri.canonicalScheme();
        String path = UriPaths.normalize(UriPaths.decode(uri.path()));
        return scheme == null || path == null ? null : new Location(scheme, uri.canonicalAuthority(), path);
    }

    @Override
    public Sequence<StoredFile> list(Location folder, String namePrefix, String afterName) {
        return storeOfFolder(folder).list(folder, namePrefix, afterName);
    }

    @Override
    public boolean hasFile(Location folder, String namePrefix) {
        return storeOfFolder(folder).hasFile(folder, namePrefix);
    }

    @Override
    public Sequence<Location> folders(Location folder) {
        return storeOfFolder(folder).folders(folder);
    }

    @Override
    public Optional<StoredFile> stat(Location file) {
        return storeOf(rootOf(file)).stat(file);
    }

    @Override
    public InputStream open(StoredFile file) {
        return storeOf(rootOf(file.location())).open(file);
    }

    @Override
    public InputStream open(Location file, long offset, long length) {
        if (offset < 0 || length < 0) {
            throw new IllegalArgumentException("offset " + offset + ", length " + length);
        }
        return storeOf(rootOf(file)).open(file, offset, Math.min(length, Long.MAX_VALUE - offset));
    }

    @Override
    public UrlSigner signer() {
        List<Root> roots = parsed();
        UrlTerms asked = terms.get();
        List<UrlSigner> signers =
                roots.stream().map(root -> storeOf(root).signer(asked)).toList();
        long end = signers.stream().mapToLong(UrlSigner::expiresAtMillis).min().orElseThrow();
        // The end is by its store's clock, so it cannot be compared with the terms that were asked for.
        return UrlTerms.signerUntil(end, file -> signers.get(indexOfRoot(file)).sign(file));
    }

    @Override
    public String uri(Location file) {
        return rootOfFolder(file).uri(file);
    }

    @Override
    public Optional<Watch> watch(Location folder, Runnable onChange) {
        return storeOfFolder(folder).watch(folder, onChange);
    }

    @Override
    public Optional<DeltafeedException> silence() {
        try {
            return storeOfFolder(root()).silence(root());
        } catch (DeltafeedException badLocation) {
            // No call can have been made, so none is waiting.
            return Optional.empty();
        }
    }

    private Store storeOf(Root root) {
        return stores.apply(roots(), root.location());
    }

    private Store storeOfFolder(Location folder) {
        return storeOf(rootOfFolder(folder));
    }

    private Root rootOfFolder(Location folder) {
        return parsed().stream()
                .filter(root -> root.location().isOrContains(folder))
                .findFirst()
                .orElseThrow(() -> outside(folder));
    }

    private Root rootOf(Location file) {
        return parsed().get(indexOfRoot(file));
    }

    /** A root itself is not one of its files: a signed URL for the top of a bucket would list the bucket. */
    private int indexOfRoot(Location file) {
        List<Root> roots = parsed();
        for (int i = 0; i < roots.size(); i++) {
            if (roots.get(i).location().contains(file)) {
                return i;
            }
        }
        throw outside(file);
    }

    private static DeltafeedException outside(Object path) {
        return ErrorCode.PATH_OUTSIDE_TABLE.error("The path " + UriPaths.quote(path)
                + " lies outside the table's location. If the table has files there, as a shallow clone does, add"
                + " that place to its auxiliaryLocations.");
    }
}

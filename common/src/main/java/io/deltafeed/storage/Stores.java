package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A process's access to storage: its connections, its one watcher of local folders and its counters. Thread-safe. */
public final class Stores implements AutoCloseable {
    private final StorageSettings settings;
    private final LocalUrls localUrls;
    private final FolderWatcher watcher;
    private final CallCounts calls;

    public Stores(StorageSettings settings) {
        this(settings, new FolderWatcher(), new CallCounts());
    }

    private Stores(StorageSettings settings, FolderWatcher watcher, CallCounts calls) {
        this.settings = settings;
        this.localUrls = new LocalUrls(settings.localUrlBase(), settings.signingKey());
        this.watcher = watcher;
        this.calls = calls;
    }

    /** A table in a local folder, with the default settings. There is nothing to close. */
    public static TableFiles local(Path folder) {
        return Defaults.STORES.table(
                new TableName("local", "default", Location.of(folder).name()),
                folder.toUri().toString(),
                List.of());
    }

    /**
     * Stores for a changed configuration. They share these stores' connections, watcher and counters, so that reads
     * under way go on; closing either closes both.
     */
    public Stores with(StorageSettings changed) {
        return new Stores(changed, watcher, calls);
    }

    /**
     * Cheap, and never fails: a location that cannot be understood or reached fails each use of the result.
     *
     * @param location as {@link Location#parse} takes it
     */
    public TableFiles table(TableName name, String location, List<String> auxiliaryLocations) {
        List<String> texts =
                Stream.concat(Stream.of(location), auxiliaryLocations.stream()).toList();
        return new ConfinedFiles(
                () -> texts.stream()
                        .map(text -> Root.parse(text, settings.baseDirectory()))
                        .toList(),
                (roots, root) -> storeOf(name, roots, root),
                this::urlTerms);
    }

    private Store storeOf(TableName table, List<Location> roots, Location root) {
        if (root.isLocal()) {
            return new LocalStore(
                    roots, terms -> localUrls.signer(table, roots.indexOf(root), root, terms), watcher, calls);
        }
        throw ErrorCode.INVALID_CONFIGURATION.error("Only local tables can be read, not " + root + ".");
    }

    private UrlTerms urlTerms() {
        Instant now = settings.clock().instant();
        return new UrlTerms(now, now.plus(settings.urlLifetime()));
    }

    /**
     * Checks the parts of a local file's URL, {@code .../files/<file>?sp=r&se=<expiry>&sig=<signature>}.
     *
     * @throws io.deltafeed.core.DeltafeedException {@code INVALID_REQUEST} if it was altered or has expired
     */
    public SignedFile verify(String file, String expiry, String signature) {
        return localUrls.verify(file, expiry, signature, settings.clock().instant());
    }

    /** How many calls of this kind all tables have made. */
    public long calls(StorageCall kind) {
        return calls.of(kind);
    }

    @Override
    public void close() {
        watcher.close();
    }

    private static final class Defaults {
        static final Stores STORES = new Stores(StorageSettings.defaults());
    }
}

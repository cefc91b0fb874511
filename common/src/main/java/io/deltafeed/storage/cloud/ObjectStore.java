package io.deltafeed.storage.cloud;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.spi.CallCounts;
import io.deltafeed.storage.spi.Store;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.io.InputStream;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all clouds share: lazy paging, folders made of key prefixes, and streams that outlive a connection. */
public final class ObjectStore implements Store {
    /** A page may begin with names that are not files of the folder. */
    private static final int FEW_NAMES = 5;

    private final Supplier<OpenBucket> opener;
    private final Supplier<OpenBucket> signingOpener;
    private final CallCounts calls;

    /** @param signingOpener of the bucket that signs URLs, which may have other credentials than the one that reads */
    public ObjectStore(Supplier<OpenBucket> opener, Supplier<OpenBucket> signingOpener, CallCounts calls) {
        this.opener = opener;
        this.signingOpener = signingOpener;
        this.calls = calls;
    }

    @Override
    public Sequence<StoredFile> list(Location folder, String namePrefix, String afterName) {
        return files(new Bucket.Listing(folder, namePrefix, afterName, OptionalInt.empty()));
    }

    @Override
    public boolean hasFile(Location folder, String namePrefix) {
        return files(new Bucket.Listing(folder, namePrefix, "", OptionalInt.of(FEW_NAMES)))
                        .first()
                != null;
    }

    private Sequence<StoredFile> files(Bucket.Listing listing) {
        Location folder = listing.folder();
        return pages(listing).flatMap(page -> Sequence.of(page.files())).map(item -> {
            String name = nameIn(folder, item.key());
            return name == null || !name.startsWith(listing.namePrefix()) || name.compareTo(listing.afterName()) <= 0
                    ? null
                    : new StoredFile(folder.child(name), item.size(), item.modifiedMillis(), item.tag());
        });
    }

    @Override
    public Sequence<Location> folders(Location folder) {
        return pages(new Bucket.Listing(folder, "", "", OptionalInt.empty()))
                .flatMap(page -> Sequence.of(page.folderKeys()))
                .<String>map(key -> nameIn(folder, key.substring(0, key.length() - 1)))
                .map(folder::child);
    }

    /** Null for a key that is no entry of the folder: its own marker, a deeper key, or one such as {@code a/..}. */
    private static @Nullable String nameIn(Location folder, String key) {
        String prefix = UriPaths.prefixOf(folder.path());
        String name = key.startsWith(prefix) ? key.substring(prefix.length()) : "";
        return name.isEmpty() || name.contains("/") || !UriPaths.isCanonical(name) ? null : name;
    }

    private Sequence<Bucket.Page> pages(Bucket.Listing listing) {
        return new Sequence<>() {
            private @Nullable String token;
            private boolean ended;

            @Override
            public Bucket.@Nullable Page next() {
                if (ended) {
                    return null;
                }
                Bucket.Page page = call(StorageCall.LIST, listing.folder(), bucket -> bucket.list(listing, token));
                token = page.nextToken();
                ended = token == null || token.isEmpty();
                return page;
            }
        };
    }

    @Override
    public Optional<StoredFile> stat(Location file) {
        return call(StorageCall.STAT, file, bucket -> bucket.stat(file));
    }

    @Override
    public InputStream open(StoredFile file) {
        return new ResumingStream(
                opener, calls, file.location(), 0, Long.MAX_VALUE, (tag, end) -> isAsListed(file, tag, end));
    }

    /**
     * Some servers list another ETag than they send with the file. Then only listings can be compared: a file that is
     * listed alike before and after its download began has not been rewritten in between.
     */
    private boolean isAsListed(StoredFile file, String sentTag, long sentSize) {
        if (file.tag().isEmpty()) {
            return sentSize == file.size();
        } else if (file.tag().equals(sentTag)) {
            return true;
        }
        Location location = file.location();
        return sentSize == file.size()
                && file.equals(list(parentOf(location), location.name(), "").first());
    }

    private static Location parentOf(Location file) {
        String path = file.path();
        return new Location(file.scheme(), file.authority(), path.substring(0, Math.max(0, path.lastIndexOf('/'))));
    }

    @Override
    public InputStream open(Location file, long offset, long length) {
        return length == 0
                ? InputStream.nullInputStream()
                : new ResumingStream(opener, calls, file, offset, offset + length, (tag, end) -> true);
    }

    @Override
    public UrlSigner signer(UrlTerms terms) {
        try (OpenBucket opened = signingOpener.get()) {
            return opened.bucket().signer(terms.shiftedBy(opened.bucket().clockLead()));
        }
    }

    @Override
    public Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        try (OpenBucket opened = opener.get()) {
            return opened.bucket().watch(folder, onChange);
        }
    }

    @Override
    public Optional<DeltafeedException> silence(Location root) {
        return calls.silenceOf(root);
    }

    private <T> T call(StorageCall kind, Location location, Function<Bucket, T> request) {
        try (OpenBucket opened = opener.get()) {
            return calls.remote(kind, location, () -> request.apply(opened.bucket()));
        }
    }
}

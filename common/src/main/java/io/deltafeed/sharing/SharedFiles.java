package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.Reach;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A shared table's files. Actions name them by paths that hold no URL. The URL is looked up for each download, and is renewed
 * when storage refuses it, so a reader goes on at the same byte after any pause. Thread-safe.
 */
final class SharedFiles implements DataFiles {
    private static final String SCHEME = "share";

    /** An answer whose URLs are remembered for as long as this object is in use. */
    record Held(Answer answer, List<Links> links) {}

    private record Key(Query query, long version) {
        static Key of(Location file) {
            String[] parts = file.path().split("/", 3);
            return new Key(Query.valueOf(parts[0].toUpperCase(Locale.ROOT)), Long.parseLong(parts[1]));
        }
    }

    /** @param lastVersion the end of the answer's range, up to which a renewal asks again */
    private record Urls(FileList files, Reach reach, long lastVersion) {}

    /** The newest URLs of one version. */
    static final class Links {
        private volatile @Nullable Urls urls;
    }

    private final TableCalls calls;
    private final Cache<Key, Links> inUse =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    SharedFiles(TableCalls calls) {
        this.calls = calls;
    }

    /** Makes an answer's URLs the ones that are used. */
    Held hold(Query query, Answer answer) {
        long lastVersion = Collections.max(answer.files().keySet());
        List<Links> held = new ArrayList<>();
        answer.files().forEach((version, files) -> {
            Links links = linksOf(new Key(query, version));
            links.urls = new Urls(files, answer.reach(), lastVersion);
            held.add(links);
        });
        return new Held(answer, held);
    }

    @Override
    public Location resolve(String path) {
        return new Location(SCHEME, "", path);
    }

    @Override
    public Optional<StoredFile> stat(Location file) {
        try (UrlStream start = open(file, 0, 1)) {
            return Optional.of(new StoredFile(file, start.fileSize(), 0, ""));
        } catch (DeltafeedException e) {
            if (e.code() == ErrorCode.FILE_MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public UrlStream open(Location file, long offset, long length) {
        return new UrlStream(calls.server(), file.path(), new FileUrls(file), offset, length);
    }

    private Links linksOf(Key key) {
        return requireNonNull(inUse.get(key, unused -> new Links()));
    }

    /** Of many downloads that are refused at once, only the first asks the server. */
    private synchronized Urls renew(Key key, Links links, @Nullable Urls stale) {
        if (Objects.equals(links.urls, stale)) {
            hold(key.query(), askAgain(key, stale == null ? key.version() : stale.lastVersion()));
        }
        return requireNonNull(links.urls);
    }

    private Answer askAgain(Key key, long lastVersion) {
        try {
            return calls.files(key.query(), key.version(), lastVersion);
        } catch (DeltafeedException e) {
            if (e.code() != ErrorCode.HISTORY_LOST) {
                throw e;
            } else if (key.query() != Query.SNAPSHOT) {
                throw e.code().error("The URLs of version " + key.version() + " cannot be renewed. " + e.getMessage());
            }
            // Without history, the latest snapshot still has the URL of each file that is still live.
            return calls.latestSnapshot(key.version());
        }
    }

    /** One file's URL, and then a newer one each time that it is asked again. */
    private final class FileUrls implements Supplier<UrlStream.Target> {
        private final Location file;
        private final Key key;
        private final Links links;
        private @Nullable Urls given;

        FileUrls(Location file) {
            this.file = file;
            this.key = Key.of(file);
            this.links = linksOf(key);
        }

        @Override
        public UrlStream.Target get() {
            Urls known = links.urls;
            boolean isUsable = known != null
                    && !known.equals(given)
                    && known.files().urlOf(file.name()).isPresent();
            Urls urls = isUsable ? requireNonNull(known) : renew(key, links, known);
            given = urls;
            return new UrlStream.Target(
                    urls.files().urlOf(file.name()).orElseThrow(this::noLongerListed), urls.reach());
        }

        private DeltafeedException noLongerListed() {
            String fact = "the share no longer lists the file " + file.name() + " for version " + key.version() + ".";
            return key.query() == Query.SNAPSHOT
                    ? ErrorCode.HISTORY_LOST.error("The snapshot cannot be finished: " + fact)
                    : ErrorCode.TABLE_REPLACED.error("The table has been replaced: " + fact);
        }
    }
}

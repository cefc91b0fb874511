package io.deltafeed.storage.cloud;

import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.spi.UrlTerms;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The single requests that a cloud must answer. {@link ObjectStore} builds listings and streams from them. */
public interface Bucket extends AutoCloseable {
    /**
     * One page of a folder, in order. It may leave out the names that lack {@code namePrefix}, and starts at or before
     * the first name after {@code afterName}.
     */
    Page list(Listing listing, @Nullable String pageToken);

    Optional<StoredFile> stat(Location file);

    /**
     * The bytes from {@code start} up to {@code end}, or null if the file ends before them.
     *
     * @param end exclusive; {@link Long#MAX_VALUE} for the file's end
     */
    @Nullable
    Body read(Location file, long start, long end);

    /** See {@link TableFiles#watch}. The watch ends when the bucket is closed. */
    default Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        return Optional.empty();
    }

    /** How far the store's clock is known to be ahead of this machine's. */
    default Duration clockLead() {
        return Duration.ZERO;
    }

    /** The terms are by the store's clock. The signer goes on working when the bucket has been closed. */
    UrlSigner signer(UrlTerms terms);

    /** This bucket, which has no credentials itself, with those on each request. Only this one is to be closed. */
    Bucket as(VendedCredentials credentials);

    @Override
    void close();

    /** What is to be listed. Without a page size, a page has as many names as the store gives. */
    record Listing(Location folder, String namePrefix, String afterName, OptionalInt pageSize) {}

    /** Keys are whole, and may be anything that was ever stored under the folder's prefix. */
    record Page(
            List<Item> files,
            List<String> folderKeys,
            @Nullable String nextToken) {}

    record Item(String key, long size, long modifiedMillis, String tag) {}

    /** {@code abort} drops the connection, where closing the stream might read it to its end */
    record Body(InputStream stream, long length, String tag, Runnable abort) {}

    /** Listings and headers differ on whether an ETag is quoted, and proxies mark it as weak. */
    static String tagOf(@Nullable String eTag) {
        return eTag == null ? "" : eTag.substring(eTag.startsWith("W/") ? 2 : 0).replace("\"", "");
    }

    /** Null for the whole file, since no range fits an empty one. */
    static @Nullable String rangeHeader(long start, long end) {
        if (end != Long.MAX_VALUE) {
            return "bytes=" + start + "-" + (end - 1);
        }
        return start == 0 ? null : "bytes=" + start + "-";
    }
}

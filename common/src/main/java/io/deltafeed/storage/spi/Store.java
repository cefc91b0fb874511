package io.deltafeed.storage.spi;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import java.io.InputStream;
import java.util.Optional;

/** A disk or a bucket. The methods are those of {@link TableFiles}, which has checked the locations. */
public interface Store {
    Sequence<StoredFile> list(Location folder, String namePrefix, String afterName);

    default boolean hasFile(Location folder, String namePrefix) {
        return list(folder, namePrefix, "").first() != null;
    }

    Sequence<Location> folders(Location folder);

    Optional<StoredFile> stat(Location file);

    InputStream open(StoredFile file);

    InputStream open(Location file, long offset, long length);

    UrlSigner signer(UrlTerms terms);

    default Optional<TableFiles.Watch> watch(Location folder, Runnable onChange) {
        return Optional.empty();
    }

    default Optional<DeltafeedException> silence(Location root) {
        return Optional.empty();
    }
}

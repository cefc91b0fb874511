package io.deltafeed.sample;

import io.deltafeed.catalog.Lake;
import io.deltafeed.catalog.Sources;
import io.deltafeed.config.Catalogs;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** A folder in a bucket that exists, reached as AWS's own tools would: by AWS_ENDPOINT_URL and the usual credentials. */
public final class S3SampleFolder implements SampleFolder {
    private final Sources sources =
            new Lake(HeapPlan.forReading()).sources(StorageSettings.defaults(), Catalogs.DEFAULTS);
    private final Location root;
    private final TableFiles files;

    public S3SampleFolder(Location root) {
        if (!root.scheme().equals("s3")) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "The sample table cannot be written to " + root + ". Name a local folder or one on S3.");
        }
        this.root = root;
        this.files = sources.filesUnder(root.toString());
    }

    @Override
    public boolean isEmpty() {
        return files.list(root, "", "").first() == null && files.folders(root).first() == null;
    }

    @Override
    public Optional<byte[]> read(String path) throws IOException {
        try (InputStream content = files.open(root.child(path), 0, Long.MAX_VALUE)) {
            return Optional.of(content.readAllBytes());
        } catch (DeltafeedException e) {
            if (e.code() == ErrorCode.FILE_MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void replace(String path, byte[] content) {
        sources.stores().write(root.child(path), content, true);
    }

    @Override
    public boolean create(String path, byte[] content) {
        return sources.stores().write(root.child(path), content, false);
    }

    @Override
    public String toString() {
        return root.toString();
    }
}

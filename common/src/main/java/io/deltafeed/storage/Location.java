package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.spi.UriPaths;
import java.nio.file.Path;

/**
 * A file or folder in storage, in one canonical spelling, so that equal places are equal values.
 *
 * @param scheme {@code file}, {@code s3}, {@code abfss} or {@code gs}
 * @param authority the bucket, {@code container@host} on Azure, or empty on a local disk
 * @param path decoded segments joined by slashes, with none at either end and no {@code .} or {@code ..}
 */
public record Location(String scheme, String authority, String path) {
    static final String LOCAL = "file";
    public static final String S3 = "s3";
    static final String AZURE = "abfss";
    static final String GCS = "gs";

    public Location {
        if (!UriPaths.isCanonical(path)) {
            throw ErrorCode.PATH_OUTSIDE_TABLE.error(
                    "The path " + UriPaths.quote(path) + " has a segment that is empty, '.' or '..'.");
        }
    }

    /**
     * A location as an operator types it. Only a {@code file:} URI is percent-decoded: the clouds' own tools and
     * Hadoop take an object's name as it stands.
     *
     * @param baseDirectory where a relative path starts
     * @throws io.deltafeed.core.DeltafeedException {@code INVALID_CONFIGURATION}
     */
    public static Location parse(String text, Path baseDirectory) {
        return Root.parse(text, baseDirectory).location();
    }

    public static Location of(Path local) {
        // Through the URI, which keeps the name's bytes whatever the process's locale is.
        String path = UriPaths.decode(local.toAbsolutePath().normalize().toUri().getRawPath());
        return new Location(LOCAL, "", path.replaceAll("^/|/$", ""));
    }

    /** The entry of this folder with a plain, decoded name. */
    public Location child(String name) {
        return new Location(scheme, authority, path.isEmpty() ? name : path + "/" + name);
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public boolean isLocal() {
        return scheme.equals(LOCAL);
    }

    /** Whether the other lies below this folder, compared by whole segments. */
    boolean contains(Location other) {
        return other.path.length() > path.length()
                && other.path.startsWith(path)
                && (path.isEmpty() || other.path.charAt(path.length()) == '/')
                && scheme.equals(other.scheme)
                && authority.equals(other.authority);
    }

    public boolean isOrContains(Location other) {
        return contains(other) || equals(other);
    }

    @Override
    public String toString() {
        return scheme + "://" + authority + "/" + path;
    }
}

package io.deltafeed.storage;

import io.deltafeed.core.ErrorCode;
import java.nio.file.Path;

/**
 * The locations that a {@link StorageEntry} is for, compared by whole segments.
 *
 * @param scheme as in {@link Location}
 * @param authority a bucket, a container, an Azure account's host for all its containers, or empty for the whole cloud
 */
public record StoragePrefix(String scheme, String authority, String path) {
    /** Fails with {@code INVALID_CONFIGURATION}. */
    public static StoragePrefix parse(String text) {
        StorageUri uri = StorageUri.split(text.strip());
        String scheme = uri == null ? null : uri.canonicalScheme();
        if (uri == null || scheme == null || scheme.equals(Location.LOCAL)) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "A prefix starts with s3://, s3a://, abfs(s)://, wasb(s):// or gs://.");
        }
        String authority = uri.canonicalAuthority();
        boolean wholeAccount = scheme.equals(Location.AZURE) && authority.matches("[a-z0-9-]+\\.dfs\\.[a-z0-9.-]+");
        if ((authority.isEmpty() || wholeAccount) && uri.path().matches("/?")) {
            return new StoragePrefix(scheme, authority, "");
        }
        Location location = Location.parse(text, Path.of(""));
        return new StoragePrefix(scheme, location.authority(), location.path());
    }

    boolean covers(Location location) {
        return scheme.equals(location.scheme())
                && (authority.isEmpty()
                        || location.authority().endsWith("@" + authority)
                        || new Location(scheme, authority, path).isOrContains(location));
    }

    int length() {
        return authority.length() + path.length();
    }
}

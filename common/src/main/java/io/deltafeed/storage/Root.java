package io.deltafeed.storage;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.spi.UriPaths;
import java.io.File;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * A configured location.
 *
 * @param origin the scheme and authority as the operator spelled them, such as {@code s3a://lake}
 */
record Root(Location location, String origin) {
    private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]*");
    private static final Pattern CONTAINER = Pattern.compile("[a-z0-9$][a-z0-9-]*@[a-z0-9][a-z0-9.-]*");

    /** What Java puts into a command's argument for each byte that its locale cannot decode. */
    private static final char LOST_TO_THE_LOCALE = '\uFFFD';

    static Root parse(String typed, Path baseDirectory) {
        String text = typed.strip();
        StorageUri uri = StorageUri.split(text);
        if (uri == null) {
            return new Root(local(text, baseDirectory), "file://");
        }
        String scheme = uri.canonicalScheme();
        if (uri.scheme().equals("uc") || uri.scheme().equals("glue")) {
            throw invalid(text, "is a name in a catalog, and a folder is needed here");
        } else if (scheme == null) {
            throw invalid(
                    uri.scheme() + ":",
                    "has an unknown scheme. Use a path, file:, s3:, s3a:, abfs(s):, wasb(s):, gs:, uc: or glue:");
        }
        String authority = uri.canonicalAuthority();
        if (authority.contains(":")) {
            // Not echoed: s3a://key:secret@bucket was once a way to give credentials.
            throw invalid(uri.scheme() + ":", "has a port or credentials in it. Put them in a `storage` entry");
        }
        boolean local = scheme.equals(Location.LOCAL);
        if (local && !authority.isEmpty()) {
            throw invalid(text, "names a host. Write file:///folder, with three slashes, or just the path");
        } else if (scheme.equals(Location.AZURE)
                && !CONTAINER.matcher(authority).matches()) {
            throw invalid(text, "is not of the form abfss://container@account.dfs.core.windows.net/folder");
        } else if (!local
                && !scheme.equals(Location.AZURE)
                && !BUCKET.matcher(authority).matches()) {
            throw invalid(text, "has no valid bucket name. Write " + uri.scheme() + "://bucket/folder");
        }
        String path = UriPaths.normalize(local ? UriPaths.decode(uri.path()) : uri.path());
        if (path == null) {
            throw invalid(text, "has more '..' than folders");
        }
        return new Root(new Location(scheme, authority, path), uri.scheme() + "://" + uri.authority());
    }

    private static Location local(String text, Path baseDirectory) {
        if (text.isEmpty()) {
            throw invalid(text, "is empty");
        }
        if (text.indexOf(LOST_TO_THE_LOCALE) >= 0) {
            throw invalid(text, "has lost its characters beyond ASCII. Set a UTF-8 locale, such as LANG=C.UTF-8");
        }
        String path = text.startsWith("file:") ? UriPaths.decode(text.substring("file:".length())) : text;
        Location start = Location.of(path.startsWith("~/") ? Path.of(System.getProperty("user.home")) : baseDirectory);
        // As text, because a Path takes no name beyond ASCII in a process that has no locale.
        String rest = path.replaceFirst("^~/+", "").replace(File.separatorChar, '/');
        String normal = UriPaths.normalize(new File(rest).isAbsolute() ? rest : UriPaths.prefixOf(start.path()) + rest);
        if (normal == null) {
            throw invalid(text, "has more '..' than folders");
        }
        return new Location(Location.LOCAL, "", normal);
    }

    private static DeltafeedException invalid(String text, String reason) {
        return ErrorCode.INVALID_CONFIGURATION.error("The location " + UriPaths.quote(text) + " " + reason + ".");
    }

    String uri(Location file) {
        return origin + "/" + UriPaths.encode(file.path());
    }
}

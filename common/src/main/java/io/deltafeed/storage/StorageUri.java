package io.deltafeed.storage;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An absolute URI, cut into its parts as they were spelled. */
record StorageUri(String scheme, String authority, String path) {
    // One letter is a Windows drive, and a colon without a slash after it is part of a name.
    private static final Pattern PARTS =
            Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*)|(?=/))(.*)", Pattern.DOTALL);

    /** Null for a path. */
    static @Nullable StorageUri split(String text) {
        if (text.indexOf(':') < 0) {
            return null;
        }
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String authority = parts.group(2);
        return new StorageUri(
                parts.group(1).toLowerCase(Locale.ROOT), authority == null ? "" : authority, parts.group(3));
    }

    /** Null for a store that deltafeed does not know. */
    @Nullable
    String canonicalScheme() {
        return switch (scheme) {
            case "file" -> Location.LOCAL;
            case "s3", "s3a", "s3n" -> Location.S3;
            case "abfs", "abfss", "wasb", "wasbs" -> Location.AZURE;
            case "gs" -> Location.GCS;
            default -> null;
        };
    }

    String canonicalAuthority() {
        if (Location.AZURE.equals(canonicalScheme())) {
            return authority.toLowerCase(Locale.ROOT).replace(".blob.", ".dfs.");
        }
        return scheme.equals("file") && authority.equalsIgnoreCase("localhost") ? "" : authority;
    }
}

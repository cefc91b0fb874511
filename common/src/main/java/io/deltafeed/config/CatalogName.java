package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import java.io.File;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A schema or a table that is named, where a location would be, by its name elsewhere: {@code uc://main.sales.orders},
 * {@code glue://sales.orders} or {@code partner.share#sales.default.orders}.
 *
 * @param catalog empty in Glue; for a share, the profile file, a {@code #} and the share
 * @param table empty in the name of a schema
 */
public record CatalogName(Kind kind, String catalog, String schema, Optional<String> table) {
    /** Why a table whose name fails {@link #canBeWritten} is left out. */
    public static final String UNWRITABLE = "Its name has a dot, a slash, a space or a #, which no location can hold.";

    private static final String PART = "([^./\\s\\p{Cntrl}]+)";
    private static final String END = PART + "(?:\\." + PART + ")?/*";

    /** A folder may have a # in its name too, so this asks for more: a dot behind it, or the usual ending before it. */
    private static final Pattern MAY_BE_SHARE =
            Pattern.compile("(?s).+\\.share#[^/]*/*|(?![\\w+.-]{2,}:/).+#[^/.]*\\.[^/]*/*");

    public enum Kind {
        UNITY("uc://", "uc://catalog.schema", "(?i)uc://" + PART + "\\." + END),
        GLUE("glue://", "glue://database", "(?i)glue://()" + END),
        SHARE("", "PROFILE#share.schema", "(?s)(.+#[^#./\\s\\p{Cntrl}]+)\\." + END);

        private final String scheme;
        private final String schemaForm;
        private final Pattern form;

        Kind(String scheme, String schemaForm, String form) {
            this.scheme = scheme;
            this.schemaForm = schemaForm;
            this.form = Pattern.compile(form);
        }

        /** How the name of a schema is written, for a message. */
        public String schemaForm() {
            return schemaForm;
        }

        public String tableForm() {
            return schemaForm + ".table";
        }

        /** Whether a catalog must say where such a table's files lie. A share gives the files themselves. */
        public boolean needsLookUp() {
            return this != SHARE;
        }
    }

    /** The kind of name that a location is meant as, however it goes on. It is empty for a folder. */
    public static Optional<Kind> kindOf(String location) {
        if (location.regionMatches(true, 0, "uc:", 0, 3)) {
            return Optional.of(Kind.UNITY);
        } else if (location.regionMatches(true, 0, "glue:", 0, 5)) {
            return Optional.of(Kind.GLUE);
        }
        boolean isShare = location.indexOf('#') > 0
                && MAY_BE_SHARE.matcher(location).matches()
                && !new File(location).isDirectory();
        return isShare ? Optional.of(Kind.SHARE) : Optional.empty();
    }

    public static boolean isMeantBy(String location) {
        return kindOf(location).isPresent();
    }

    public static boolean isOf(Kind kind, String location) {
        return kindOf(location).equals(Optional.of(kind));
    }

    public static boolean needsLookUp(String location) {
        return kindOf(location).filter(Kind::needsLookUp).isPresent();
    }

    /** A catalog's backticks are dropped, since SQL tools show a name with a hyphen in them. */
    public static Optional<CatalogName> parse(String location) {
        return kindOf(location).flatMap(kind -> {
            Matcher parts = kind.form.matcher(kind == Kind.SHARE ? location : location.replace("`", ""));
            return parts.matches()
                    ? Optional.of(
                            new CatalogName(kind, parts.group(1), parts.group(2), Optional.ofNullable(parts.group(3))))
                    : Optional.empty();
        });
    }

    /** Fails with {@code INVALID_CONFIGURATION} unless it is the name of a table. */
    public static CatalogName ofTable(String location) {
        return parse(location)
                .filter(name -> name.table().isPresent())
                .orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error("Such a table is named as "
                        + kindOf(location).orElse(Kind.UNITY).tableForm() + "."));
    }

    /** A schema of a share. */
    public static CatalogName inShare(String profileFile, String share, String schema) {
        return new CatalogName(Kind.SHARE, profileFile + "#" + share, schema, Optional.empty());
    }

    /** The same name, with the whole path of its profile file if it has one. A relative path starts at the directory. */
    public CatalogName startingAt(Path directory) {
        if (kind != Kind.SHARE) {
            return this;
        }
        Location file = Location.parse(profileFile(), directory);
        if (!file.isLocal()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "A share's profile file must be on this machine. Download it, and give its path.");
        }
        return new CatalogName(
                kind, (new File(file.path()).isAbsolute() ? "" : "/") + file.path() + "#" + share(), schema, table);
    }

    /** Only for a name in a share. */
    public String profileFile() {
        return catalog.substring(0, catalog.lastIndexOf('#'));
    }

    /** Only for a name in a share. */
    public String share() {
        return catalog.substring(catalog.lastIndexOf('#') + 1);
    }

    /** A table of this schema. */
    public CatalogName child(String name) {
        return new CatalogName(kind, catalog, schema, Optional.of(name));
    }

    /** Whether its text means this very name. A name from a server might otherwise pass for a path. */
    public boolean canBeWritten() {
        return parse(toString()).equals(Optional.of(this));
    }

    /** As the catalog itself writes it. */
    public String dotted() {
        return (catalog.isEmpty() ? "" : catalog + ".")
                + schema
                + table.map(name -> "." + name).orElse("");
    }

    @Override
    public String toString() {
        return kind.scheme + dotted();
    }
}

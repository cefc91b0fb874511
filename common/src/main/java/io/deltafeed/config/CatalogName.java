package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A schema or a table in a catalog, written where a location would be: {@code uc://main.sales.orders}.
 *
 * @param table empty in the name of a schema
 */
public record CatalogName(String catalog, String schema, Optional<String> table) {
    private static final String SCHEME = "uc:";
    private static final Pattern FORM =
            Pattern.compile("(?i)uc://([^./\\s\\p{Cntrl}]+)\\.([^./\\s\\p{Cntrl}]+)(?:\\.([^./\\s\\p{Cntrl}]+))?/*");

    /** Whether a location is meant as such a name, however it goes on. */
    public static boolean isMeantBy(String location) {
        return location.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }

    /** Backticks are dropped, since SQL tools show a name with a hyphen in them. */
    public static Optional<CatalogName> parse(String location) {
        Matcher parts = FORM.matcher(location.replace("`", ""));
        return parts.matches()
                ? Optional.of(new CatalogName(parts.group(1), parts.group(2), Optional.ofNullable(parts.group(3))))
                : Optional.empty();
    }

    /** Fails with {@code INVALID_CONFIGURATION} unless it is the name of a table. */
    public static CatalogName ofTable(String location) {
        return parse(location)
                .filter(name -> name.table().isPresent())
                .orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error(
                        "A table of the catalog is named as uc://catalog.schema.table."));
    }

    /** A table of this schema. */
    public CatalogName child(String name) {
        return new CatalogName(catalog, schema, Optional.of(name));
    }

    /** As the catalog itself writes it. */
    public String dotted() {
        return catalog + "." + schema + table.map(name -> "." + name).orElse("");
    }

    @Override
    public String toString() {
        return SCHEME + "//" + dotted();
    }
}

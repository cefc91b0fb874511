package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import java.util.function.Predicate;

/**
 * A catalog of tables. Thread-safe. Its failures are {@code CATALOG_UNAVAILABLE}, {@code CATALOG_DENIED} and
 * {@code TABLE_NOT_FOUND}; a share has codes of its own for the first two.
 */
interface TableCatalog {

    /** Accounts for all of the wanted tables or fails. Plain views and other formats are not among them. */
    Listing list(CatalogName schema, Predicate<String> wanted);

    /** It refuses a view or another format. */
    TableEntry find(CatalogName table);
}

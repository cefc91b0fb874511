package io.deltafeed.catalog;

import io.deltafeed.core.ErrorCode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The Delta tables of one folder or schema.
 *
 * @param refused why each of these may not be read, by its name
 * @param unknown why it could not be told whether each of these is a table, by its name
 */
public record Listing(List<TableEntry> tables, Map<String, String> refused, Map<String, String> unknown) {
    /** Far more than a process can poll, so a listing past it is of the wrong place. */
    static final int MAX_NAMES = 100_000;

    public Listing {
        tables = tables.stream().sorted(Comparator.comparing(TableEntry::name)).toList();
        refused = Collections.unmodifiableMap(new TreeMap<>(refused));
        unknown = Collections.unmodifiableMap(new TreeMap<>(unknown));
    }

    static void requireWithinLimit(int names) {
        if (names > MAX_NAMES) {
            throw ErrorCode.LIMIT_EXCEEDED.error("It has more than " + MAX_NAMES
                    + " folders or tables, which is the limit. Narrow it with 'include', or list the tables.");
        }
    }
}

package io.deltafeed.schema;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** The one rule for matching the names of columns: an exact name wins, and otherwise case does not count. */
public final class ColumnNames {
    private ColumnNames() {}

    /** The candidates that a name may mean. There are several only if none is exact, and they differ in case alone. */
    public static <T> List<T> meantBy(String name, Collection<T> candidates, Function<T, String> nameOf) {
        for (T candidate : candidates) {
            if (nameOf.apply(candidate).equals(name)) {
                return List.of(candidate);
            }
        }
        return candidates.stream()
                .filter(candidate -> equalButForCase(name, nameOf.apply(candidate)))
                .toList();
    }

    /** Whether a name may mean any of those names. */
    public static boolean isAmong(String name, Collection<String> names) {
        return !meantBy(name, names, Function.identity()).isEmpty();
    }

    /** Stricter than {@link String#equalsIgnoreCase}, to which two small letters are equal if they share a capital. */
    private static boolean equalButForCase(String one, String other) {
        if (!one.equalsIgnoreCase(other)) {
            return false;
        }
        for (int i = 0; i < one.length(); i = one.offsetByCodePoints(i, 1)) {
            int mine = one.codePointAt(i);
            int theirs = other.codePointAt(i);
            if (mine != theirs && Character.isLowerCase(mine) == Character.isLowerCase(theirs)) {
                return false;
            }
        }
        return true;
    }
}

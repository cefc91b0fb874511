package io.deltafeed.sharing;

import java.util.Locale;

/** The three ways to ask a share for a table's files. */
enum Query {
    /** The adds and removes of a range, by {@code startingVersion}. Every table with shared history has them. */
    FILES,
    /** The change feed of a range. */
    CHANGES,
    SNAPSHOT;

    /** The path that stands for a file. It holds all that is needed to ask for the file's URL again. */
    String pathOf(long version, String name) {
        return name().toLowerCase(Locale.ROOT) + "/" + version + "/" + name;
    }
}

package io.deltafeed.rows.pairing;

import org.jspecify.annotations.Nullable;

/** Images in their order. */
interface SortedImages {
    /** Null after the last. */
    @Nullable
    Image head();

    void advance();
}

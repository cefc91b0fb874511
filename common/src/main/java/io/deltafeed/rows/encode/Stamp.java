package io.deltafeed.rows.encode;

import org.jspecify.annotations.Nullable;

/**
 * What the events of one batch say of their origin.
 *
 * @param readMillis when deltafeed read them
 */
public record Stamp(long version, long commitMillis, long readMillis, InSnapshot snapshot) {
    public enum InSnapshot {
        NO,
        YES,
        LAST;

        /** The value of {@code source.snapshot}. */
        public @Nullable String text() {
            return switch (this) {
                case NO -> null;
                case YES -> "true";
                case LAST -> "last";
            };
        }
    }
}

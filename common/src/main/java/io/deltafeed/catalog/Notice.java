package io.deltafeed.catalog;

/**
 * Something about a schema's tables that its operator should know. No table's own status would show it.
 *
 * @param subject {@code share.schema}
 */
public record Notice(String subject, Kind kind, String text) {

    /** Both services count their notices in a gauge of this name, by kind. */
    public static final String METRIC = "deltafeed.discovery.notices";

    public enum Kind {
        /** Tables may be missing, because a listing or a part of one failed. */
        FAILED,
        /** A table was found, and cannot be shared as it is. */
        LEFT_OUT,
        /** An entry of {@code tables} matches none of the tables that were found. */
        UNMATCHED
    }

    @Override
    public String toString() {
        return subject + ": " + text;
    }
}

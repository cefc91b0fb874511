package io.deltafeed.publisher.verify;

/**
 * The differences between a topic and its table.
 *
 * @param duplicates the keys that the table has with several rows
 * @param rejected the rows that went to the rejects topic, which are in no other count
 */
public record Counts(long missing, long different, long extra, long duplicates, long rejected) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

    Counts plus(Counts other) {
        return new Counts(
                missing + other.missing,
                different + other.different,
                extra + other.extra,
                duplicates + other.duplicates,
                rejected + other.rejected);
    }
}

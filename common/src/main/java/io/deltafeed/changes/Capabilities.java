package io.deltafeed.changes;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.schema.ColumnType.Scalar;
import java.util.Locale;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Collectors;

/** What a client says that it can read. Feature names are compared without case. */
public record Capabilities(Set<LineFormat> formats, Set<String> readerFeatures) {
    /** Those of a client that says nothing. */
    public static final Capabilities PARQUET_ONLY = new Capabilities(Set.of(LineFormat.PARQUET), Set.of());

    public Capabilities {
        if (formats.isEmpty()) {
            throw ErrorCode.INVALID_REQUEST.error("responseformat must name parquet, delta or both.");
        }
        formats = Set.copyOf(formats);
        readerFeatures = readerFeatures.stream().map(Capabilities::fold).collect(Collectors.toUnmodifiableSet());
    }

    /**
     * The format in which this client reads a version correctly: parquet where it may, since more clients know it.
     *
     * <p>Parquet format has no type {@code timestamp_ntz}. Spark reads it there all the same and Python does not, so
     * such a table goes in delta format to whoever offers that.
     */
    public LineFormat formatFor(long version, TableState state) {
        SortedSet<String> needed = ReaderFeatures.neededAt(version, state);
        if (needed.isEmpty()) {
            boolean parquet = formats.contains(LineFormat.PARQUET)
                    && !(formats.contains(LineFormat.DELTA) && hasTimestampNtz(state.metadata()));
            return parquet ? LineFormat.PARQUET : LineFormat.DELTA;
        }
        if (!formats.contains(LineFormat.DELTA)
                || !needed.stream().map(Capabilities::fold).allMatch(readerFeatures::contains)) {
            throw ErrorCode.FORMAT_CANNOT_CARRY.error("Version " + version + " uses " + String.join(", ", needed)
                    + ", so it can be read only in delta format, by a client that supports that. Such a client sends"
                    + " delta-sharing-capabilities: responseformat=delta;readerfeatures="
                    + fold(String.join(",", needed)));
        }
        return LineFormat.DELTA;
    }

    private static boolean hasTimestampNtz(Metadata metadata) {
        try {
            return metadata.schema().contains(Scalar.TIMESTAMP_NTZ);
        } catch (DeltafeedException unreadable) {
            // Choosing a format refuses no schema, since the client may never be sent this one.
            return false;
        }
    }

    private static String fold(String feature) {
        return feature.toLowerCase(Locale.ROOT);
    }
}

package io.deltafeed.log;

import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which of Delta's reader features deltafeed knows, and which of them concern whoever reads the data files. */
public final class ReaderFeatures {
    private static final int MAX_READER_VERSION = 3;
    private static final String COLUMN_MAPPING = "columnMapping";

    private static final Set<String> CHANGING_DATA_FILES = Set.of(
            "deletionVectors",
            "geospatial",
            "geospatial-dev",
            "typeWidening",
            "typeWidening-preview",
            "variantType",
            "variantType-preview",
            "variantShredding",
            "variantShredding-preview");

    /** Column mapping counts only while it is in use. The Python client reads timestampNtz without declaring it. */
    private static final Set<String> NEEDING_NO_DECLARATION =
            Set.of("v2Checkpoint", "vacuumProtocolCheck", "timestampNtz", COLUMN_MAPPING);

    private ReaderFeatures() {}

    /** Every feature that deltafeed reads, in order. */
    public static List<String> known() {
        return Stream.concat(CHANGING_DATA_FILES.stream(), NEEDING_NO_DECLARATION.stream())
                .sorted()
                .toList();
    }

    /** The features without which a version's data files would be misread. Fails on one that is unknown. */
    public static SortedSet<String> neededAt(long version, TableState state) {
        Protocol protocol = state.protocol();
        if (protocol.minReaderVersion() > MAX_READER_VERSION) {
            throw unknown(version, "reader version " + protocol.minReaderVersion());
        }
        SortedSet<String> needed = new TreeSet<>();
        for (String feature : Objects.requireNonNullElse(protocol.readerFeatures(), List.<String>of())) {
            if (CHANGING_DATA_FILES.contains(feature)) {
                needed.add(feature);
            } else if (CatalogManaged.FEATURES.contains(feature)) {
                throw ErrorCode.UNKNOWN_READER_FEATURE.error(
                        "Version " + version + " needs the reader feature '" + feature
                                + "', so only its catalog knows its commits. Give its name there as its location: uc://catalog.schema.table.");
            } else if (!NEEDING_NO_DECLARATION.contains(feature)) {
                throw unknown(version, "the reader feature '" + feature + "'");
            }
        }
        if (!state.metadata().columnMappingMode().equals("none")) {
            needed.add(COLUMN_MAPPING);
        }
        return needed;
    }

    private static RuntimeException unknown(long version, String what) {
        return ErrorCode.UNKNOWN_READER_FEATURE.error("Version " + version + " needs " + what
                + ", which this release of deltafeed does not know. Upgrade deltafeed, or read only earlier versions.");
    }
}

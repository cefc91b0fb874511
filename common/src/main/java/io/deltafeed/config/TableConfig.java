package io.deltafeed.config;

import io.deltafeed.core.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One table as one share offers it.
 *
 * @param location a URI or an absolute path, not yet checked: a bad one fails this table alone
 * @param startVersion nothing earlier is served or published
 */
public record TableConfig(
        TableName name,
        Optional<String> id,
        String location,
        List<String> auxiliaryLocations,
        boolean historyShared,
        long startVersion,
        Set<AccessMode> accessModes,
        Optional<PublishConfig> publish) {
    public TableConfig {
        auxiliaryLocations = List.copyOf(auxiliaryLocations);
        accessModes = Set.copyOf(accessModes);
    }

    public enum AccessMode {
        /** A signed URL for each file. */
        URL,
        /** Temporary credentials for the table's folder. */
        DIR
    }
}

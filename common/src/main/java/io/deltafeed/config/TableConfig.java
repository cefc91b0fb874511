package io.deltafeed.config;

import io.deltafeed.core.TableName;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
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

    /** Cheap, and never fails: a bad location fails each use of the result. */
    public TableFiles files(Stores stores) {
        return stores.table(name, location, auxiliaryLocations);
    }

    public enum AccessMode {
        /** A signed URL for each file. */
        URL,
        /** Temporary credentials for the table's folder. */
        DIR
    }
}

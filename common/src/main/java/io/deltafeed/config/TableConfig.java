package io.deltafeed.config;

import io.deltafeed.core.TableName;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One table as one share offers it.
 *
 * @param location a URI, an absolute path or a {@link CatalogName}, not yet checked: a bad one fails this table alone
 * @param startVersion nothing earlier is served or published
 * @param served false if it is only published, and unknown over HTTP
 * @param keys the columns that identify a row, for every output of rows
 */
public record TableConfig(
        TableName name,
        Optional<String> id,
        String location,
        List<String> auxiliaryLocations,
        boolean historyShared,
        long startVersion,
        Set<AccessMode> accessModes,
        Optional<PublishConfig> publish,
        boolean served,
        List<String> keys,
        PolicyConfig policy) {
    public TableConfig {
        auxiliaryLocations = List.copyOf(auxiliaryLocations);
        accessModes = Set.copyOf(accessModes);
        keys = List.copyOf(keys);
    }

    /** Served, without keys and without a policy. */
    public TableConfig(
            TableName name,
            Optional<String> id,
            String location,
            List<String> auxiliaryLocations,
            boolean historyShared,
            long startVersion,
            Set<AccessMode> accessModes,
            Optional<PublishConfig> publish) {
        this(
                name,
                id,
                location,
                auxiliaryLocations,
                historyShared,
                startVersion,
                accessModes,
                publish,
                true,
                List.of(),
                PolicyConfig.NONE);
    }

    /** A copy that gives out no version with any of these columns. */
    public TableConfig heldBackBy(List<String> columns) {
        return new TableConfig(
                name,
                id,
                location,
                auxiliaryLocations,
                historyShared,
                startVersion,
                accessModes,
                publish,
                served,
                keys,
                policy.withHeldBackBy(columns));
    }

    /** The access modes that the Delta Sharing protocol knows, as it spells them. */
    public List<String> protocolAccessModes() {
        return accessModes.stream()
                .filter(mode -> mode != AccessMode.ROWS)
                .sorted()
                .map(mode -> mode.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Cheap, and never fails: a bad location fails each use of the result, and so does a name in a catalog. */
    public TableFiles files(Stores stores) {
        return stores.table(name, location, auxiliaryLocations);
    }

    public enum AccessMode {
        /** A signed URL for each file. */
        URL,
        /** Temporary credentials for the table's folder. */
        DIR,
        /** Changed rows, to which a policy can be applied. */
        ROWS
    }
}

package io.deltafeed.catalog;

import io.deltafeed.config.CatalogName;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.util.List;
import java.util.Optional;

/**
 * A table where it has been found.
 *
 * @param name as its folder or its catalog has it, which a share may not allow
 * @param location as the configuration would name it
 * @param primaryKey empty if it has none
 * @param registration present for a table of a catalog
 */
public record TableEntry(String name, String location, List<String> primaryKey, Optional<Registration> registration) {
    public TableEntry {
        primaryKey = List.copyOf(primaryKey);
    }

    /**
     * What a catalog's name points at. An open table never follows the name elsewhere: it is opened anew, so that no
     * response or transaction mixes two tables.
     *
     * @param id the catalog's own, which is not that of the table's log
     * @param isManaged whether the catalog decides which commits count
     */
    public record Registration(CatalogName name, String id, String storageLocation, boolean isManaged) {

        DeltafeedException replaced() {
            return ErrorCode.TABLE_REPLACED.error(
                    "The table has been replaced: " + name + " now points at another table.");
        }
    }

    /** A table that is known by its place in storage alone. */
    public static TableEntry at(String name, String location) {
        return new TableEntry(name, location, List.of(), Optional.empty());
    }

    /** Where its files lie. */
    String storageLocation() {
        return registration.map(Registration::storageLocation).orElse(location);
    }

    TableTemplate.Found asFound(String sharedName) {
        return new TableTemplate.Found(sharedName, location, storageLocation(), primaryKey);
    }

    /** Settings that do not suit it may be about keys that the file does not show. */
    String explain(DeltafeedException unsuitable) {
        return unsuitable.getMessage().replaceFirst("\\.?$", ".")
                + (primaryKey.isEmpty()
                        ? ""
                        : " Without 'keys', its keys are the catalog's primary key: " + String.join(", ", primaryKey)
                                + ".");
    }
}

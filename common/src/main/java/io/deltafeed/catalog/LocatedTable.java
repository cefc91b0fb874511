package io.deltafeed.catalog;

import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import org.jspecify.annotations.Nullable;

/** One table of an inventory, before it is opened. */
record LocatedTable(TableConfig config, Place place) {

    /** Where its files are. */
    sealed interface Place {}

    record Known(TableEntry entry) implements Place {}

    /** Each use of the table fails with this code and message. */
    record Unknown(ErrorCode code, String message) implements Place {
        Unknown(DeltafeedException reason) {
            this(reason.code(), reason.getMessage());
        }
    }

    /** A table whose entry in the file gives a location in storage. */
    static LocatedTable listed(TableConfig config) {
        return new LocatedTable(config, new Known(TableEntry.at(config.name().table(), config.location())));
    }

    /**
     * A table whose entry gives a name in a catalog. It is not read before the catalog has answered, or its rows could
     * leave without their keys. After that, only a lasting refusal takes it away.
     */
    static LocatedTable named(TableConfig declared, @Nullable TableTemplate template, Lookout.Sight<TableEntry> sight) {
        TableEntry entry = sight.answer();
        DeltafeedException failure = sight.failure();
        if (entry == null) {
            return new LocatedTable(
                    declared,
                    failure != null
                            ? new Unknown(failure)
                            : new Unknown(ErrorCode.CATALOG_UNAVAILABLE, "The catalog has not answered yet."));
        }
        try {
            TableConfig config = template == null ? declared : template.fill(entry.asFound(template.name()));
            return new LocatedTable(
                    config, failure == null || failure.isPassing() ? new Known(entry) : new Unknown(failure));
        } catch (DeltafeedException unsuitable) {
            return new LocatedTable(declared, new Unknown(unsuitable.code(), entry.explain(unsuitable)));
        }
    }
}

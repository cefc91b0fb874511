package io.deltafeed.publisher.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What works, but probably not as a table's operator expects. The log and {@code check} say the same. Thread-safe. */
public final class RowWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(RowWarnings.class);

    private final PublishedTable table;

    private volatile boolean hasSeenColumns;

    RowWarnings(PublishedTable table) {
        this.table = table;
    }

    /** Warns about {@code rows.columns}. A name counts as misspelt only if both versions lack it. This waits for storage. */
    public static List<String> ofColumns(PublishedTable table, long firstVersion, long latestVersion) {
        List<String> columns = table.rows().columns();
        if (columns.isEmpty()) {
            return List.of();
        }
        List<String> warnings = new ArrayList<>();
        List<String> absent =
                new ArrayList<>(RowSchemas.absentColumns(table.deltaLog(), table.rowOptions(), latestVersion));
        absent.retainAll(RowSchemas.absentColumns(table.deltaLog(), table.rowOptions(), firstVersion));
        if (!absent.isEmpty()) {
            warnings.add("It has no column " + String.join(", ", absent) + ". Correct 'columns' under 'rows'.");
        }
        List<String> hidden = table.deltaLog().stateAt(latestVersion).metadata().schema().fields().stream()
                .map(Field::name)
                .filter(name -> !ColumnNames.isAmong(name, columns))
                .toList();
        if (table.publish().lines() && !hidden.isEmpty()) {
            warnings.add(
                    "rows.columns leaves out " + String.join(", ", hidden) + ", but the lines in "
                            + table.publish().topic()
                            + " still reveal them: each names a whole file, with its least and greatest values. Set 'lines: false', or exclude them with a policy.");
        }
        return warnings;
    }

    /** Logs each warning once. */
    void logOnce(Cursor cursor, LongSupplier latest) {
        try {
            if (!hasSeenColumns && !table.rows().columns().isEmpty()) {
                long latestVersion = latest.getAsLong();
                ofColumns(table, Math.min(cursor.nextVersion(), latestVersion), latestVersion)
                        .forEach(warning -> LOG.warn("{}: {}", table.name(), warning));
                hasSeenColumns = true;
            }
        } catch (DeltafeedException e) {
            // A later version that cannot be read stops the rows when they reach it, and not before.
            LOG.debug("{}: its columns are not known yet", table.name(), e);
        }
    }
}

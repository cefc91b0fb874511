package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.lines.LineStart;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.publisher.table.Target;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What works, but probably not as a table's operator expects. The log and {@code check} say the same. Thread-safe. */
public final class RowWarnings {
    private static final Logger LOG = LoggerFactory.getLogger(RowWarnings.class);

    private final PublishedTable table;
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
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
        List<String> hidden = Schemas.of(table.deltaLog().stateAt(latestVersion).metadata()).fields().stream()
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

    /** Warns if the topic will not hold the whole table once a publisher goes on from these positions. This waits for storage. */
    public static List<String> ofTopic(
            PublishedTable table, Optional<Checkpoint> checkpoint, Optional<Cursor> stored, Optional<TopicInfo> topic) {
        if (table.rows().keys().isEmpty()) {
            return List.of();
        }
        Origin origin = checkpoint
                .orElseGet(() ->
                        LineStart.pin(table, table.publish().from(), () -> Target.withoutTopic(table.publish(), 0)))
                .rows();
        RowTarget target = RowTarget.of(
                table,
                topic.map(TopicInfo::id).orElse(""),
                topic.map(TopicInfo::partitions).orElse(0));
        Cursor cursor = stored.orElse(null);
        Coverage coverage = cursor == null || cursor.isMovedBy(origin)
                ? Coverages.afterStart(table, origin, cursor, target)
                : Coverages.of(table, cursor, origin);
        if (coverage == Coverage.WHOLE
                && cursor != null
                && !cursor.isMovedBy(origin)
                && !Objects.equals(requireNonNull(cursor.target()).policy(), target.policy())) {
            coverage = Coverage.POLICY_CHANGED;
        }
        return ofTopic(table, coverage, topic, checkpoint.isPresent());
    }

    /** Logs each warning once. */
    void logNew(Cursor cursor, TopicInfo topic, long latestVersion) {
        List<String> warnings = new ArrayList<>(ofTopic(table, cursor.coverage(), Optional.of(topic), true));
        if (!hasSeenColumns) {
            try {
                warnings.addAll(ofColumns(table, Math.min(cursor.nextVersion(), latestVersion), latestVersion));
                hasSeenColumns = true;
            } catch (DeltafeedException e) {
                // A later version that cannot be read stops the rows when they reach it, and not before.
                LOG.debug("{}: its columns are not known yet", table.name(), e);
            }
        }
        logged.retainAll(warnings);
        warnings.stream().filter(logged::add).forEach(warning -> LOG.warn("{}: {}", table.name(), warning));
    }

    private static List<String> ofTopic(
            PublishedTable table, @Nullable Coverage coverage, Optional<TopicInfo> topic, boolean hasStarted) {
        List<String> warnings = new ArrayList<>();
        String notWhole = "The topic " + table.rows().topic() + " will not hold the whole table";
        if (coverage != null && coverage != Coverage.WHOLE) {
            warnings.add(notWhole + " as it is: " + coverage.cause() + ". "
                    + (hasStarted
                            ? "To mend that, run: " + Remedy.move(table.name(), "snapshot --only rows")
                            : "Set 'from: snapshot' under 'publish'."));
        }
        topic.filter(found -> coverage != null && found.expiresRecords())
                .ifPresent(found -> warnings.add(
                        notWhole + " for longer than its retention, since it is not compacted, or not only. Run: "
                                + Remedy.alterTopic(found.name(), "cleanup.policy=compact")));
        return warnings;
    }
}

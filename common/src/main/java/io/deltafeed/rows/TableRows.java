package io.deltafeed.rows;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.rows.plan.Shapes;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.rows.plan.VersionPlanner;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One version's events at a time, for a caller that walks the log itself. {@link RowStream} does that walk too. */
public final class TableRows {
    /** Rows are usually at least that much larger in memory than in Parquet. */
    private static final int EXPANSION = 16;

    private final DeltaTable table;
    private final RowOptions options;
    private final VersionPlanner planner;

    public TableRows(DeltaTable table, TableName name, Feed feed, RowsConfig config, Spill spill, InstantSource clock) {
        this.table = table;
        this.options =
                new RowOptions(name, feed, config.keys(), config.columns(), config.format(), spill, clock).with(config);
        this.planner = options.plannerFor(table);
    }

    /**
     * Fails if the schema lacks a key column. Metadata without a schema passes, since it says nothing of columns.
     *
     * @return the names in {@code columns} that it lacks, which events leave out
     */
    public static List<String> check(TableName name, RowsConfig config, Metadata metadata) {
        if (!metadata.hasSchema()) {
            return List.of();
        }
        Shapes shapes = RowOptions.of(name).with(config).withFeed(Feed.FILES).shapes();
        shapes.of(0, metadata, List.of());
        return shapes.absentColumns(metadata);
    }

    /** Every row of a snapshot. */
    public VersionRows of(Snapshot snapshot) {
        return new OneVersion(planner.snapshot(snapshot, table.commit(snapshot.version()), snapshot.state()));
    }

    /** The changes of a commit, given the state in force at it. */
    public VersionRows of(Commit commit, TableState state) {
        return new OneVersion(planner.changes(commit, state));
    }

    private final class OneVersion implements VersionRows {
        private final VersionPlan plan;

        OneVersion(VersionPlan plan) {
            this.plan = plan;
        }

        @Override
        public boolean isLongStep() {
            return plan.pairedFileBytes() > options.spill().memoryBytes() / EXPANSION;
        }

        @Override
        public Sequence<RowEvent> from(RowPosition position, BooleanSupplier abandoned) {

            RowStream stream = RowStream.open(
                    table,
                    options,
                    new StreamPosition(plan.anchor(), position, null),
                    at -> at.nextVersion() > plan.version() ? Sequence.empty() : Sequence.of(List.of(plan)));
            StreamEvents events = new StreamEvents(stream.cursor(), plan.isPaired() ? abandoned : () -> false);
            if (plan.isPaired()) {
                // The long step, and its failure, belong to this call.
                events.awaitNext();
            }
            return events;
        }
    }
}

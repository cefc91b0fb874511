package io.deltafeed.publisher.admin;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.lines.LineSwitch;
import io.deltafeed.publisher.rows.Gaps;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a publisher would say of one table, if it started now with this configuration and what Kafka holds.
 *
 * @param stops of the table's lines and of its rows, which may have the same cause
 * @param warnings what would work, but probably not as the operator expects
 */
public record Forecast(List<Problem> stops, List<String> warnings) {
    /** Makes the checks, and so waits for storage and for Kafka. */
    static Forecast of(
            Cluster cluster,
            PublishedTable table,
            Supplier<Start> start,
            StoredCheckpoints checkpoints,
            StoredCursors cursors) {
        Forecast forecast = new Forecast(new ArrayList<>(), new ArrayList<>());
        PositionCheck check = new PositionCheck(cluster, table);
        forecast.attempt(
                table,
                Part.LINES,
                () -> checkpoints
                        .of(table.name())
                        .ifPresentOrElse(
                                checkpoint -> {
                                    LineSwitch.notice(table, checkpoint).ifPresent(forecast.warnings::add);
                                    check.ofLines(checkpoint, checkpoints.partitions());
                                },
                                check::ofStart));
        if (table.publish().rows().isPresent()) {
            forecast.attempt(table, Part.ROWS, () -> {
                table.requireOwnKeys();
                Optional<Checkpoint> checkpoint = checkpoints.of(table.name());
                Optional<Cursor> cursor = cursors.of(table.name());
                checkpoint.ifPresent(found -> check.ofRows(found, cursor));
                Gap gap = Gaps.expected(
                        cluster, table, checkpoint.orElseGet(() -> check.firstCheckpoint(start.get())), cursor);
                if (gap != null && checkpoint.isEmpty() && gap.code().equals(Coverage.LATE_START.name())) {
                    forecast.warnings.add(
                            "Its rows will not be whole, since they start after the table had data. Set 'from: snapshot' under 'publish'.");
                } else if (gap != null) {
                    forecast.warnings.add("Its rows are not whole (" + gap.code() + "). " + gap.message());
                }
            });
        }
        return forecast;
    }

    private void attempt(PublishedTable table, Part part, Runnable check) {
        try {
            check.run();
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            if (!table.recoversFrom(e)) {
                stops.add(StatusReader.problem(e, table, part, null));
            }
        }
    }
}

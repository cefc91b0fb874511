package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A version's plan, with the bindings of its schema once it has a split. */
final class PlannedVersion {
    private final VersionPlan plan;
    private final @Nullable SnapshotPin snapshot;
    private volatile @Nullable Binding ofRows;
    private volatile @Nullable Binding ofRemoved;

    /** @param snapshot present if the version is read as a snapshot */
    PlannedVersion(VersionPlan plan, @Nullable SnapshotPin snapshot) {
        this.plan = plan;
        this.snapshot = snapshot;
    }

    VersionPlan plan() {
        return plan;
    }

    /** A version without rows is never bound, so its schema never reaches a registry. The older schema goes first. */
    void bind(Function<RowShape, Binding> binder) {
        if (ofRows == null) {
            ofRemoved = binder.apply(plan.shapeOfRemoved());
            ofRows = binder.apply(plan.shape());
        }
    }

    Binding bindingOf(Split split) {
        return requireNonNull(split.part().type() == ChangeType.DELETE ? ofRemoved : ofRows);
    }

    RowFormat.Envelope envelope() {
        return requireNonNull(ofRows).encoder().envelope();
    }

    StreamPosition at(RowPosition inVersion) {
        return new StreamPosition(plan.anchor(), inVersion, snapshot);
    }
}

package io.deltafeed.rows;

import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import org.jspecify.annotations.Nullable;

/**
 * A version's plan, with the encoders of its schema.
 *
 * @param snapshot present if the version is read as a snapshot
 */
record PlannedVersion(
        VersionPlan plan, @Nullable SnapshotPin snapshot, RowEncoder encoder, RowEncoder encoderOfRemoved) {

    RowEncoder encoderOf(Split split) {
        return split.part().type() == ChangeType.DELETE ? encoderOfRemoved : encoder;
    }

    StreamPosition at(RowPosition inVersion) {
        return new StreamPosition(plan.anchor(), inVersion, snapshot);
    }
}

package io.deltafeed.rows.stages;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.Workload;
import io.deltafeed.schema.Field;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A version's plan, with the bindings of its schema once it has a split. */
public final class PlannedVersion {
    private static final Duration RECOUNT_AFTER = Duration.ofSeconds(10);

    private final VersionPlan plan;
    private final @Nullable SnapshotPin snapshot;
    private final boolean hasSinglePass;
    private final boolean checksKeys;
    private final UnchangedRows unchanged;
    private final Lane lane;
    private final AtomicBoolean isCounting = new AtomicBoolean();

    /** Of all its files, or 0 until they are counted. */
    private volatile long bytes;

    private volatile @Nullable Binding ofRows;
    private volatile @Nullable Binding ofRemoved;

    /** @param start where the stream was opened, which may be inside this version */
    PlannedVersion(VersionPlan plan, StreamPosition start, RowOptions options, Lane lane) {
        this.lane = lane;
        boolean isFirst = plan.version() == start.nextVersion();
        RowPosition inVersion = isFirst ? start.inVersion() : null;
        this.plan = plan;
        this.unchanged = start.unchangedAt(plan.version(), options.unchanged());
        this.snapshot = isFirst ? start.snapshot() : null;
        this.hasSinglePass = inVersion != null && inVersion.byKey() && inVersion.pass() == null;
        this.checksKeys = plan.shape().isKeyed()
                && plan.addsRows()
                && !plan.isPaired()
                && options.duplicateKeys() == DuplicateKeys.STOP;
    }

    /** Whether a release has begun it, whose positions count deletes and other changes together. It ends in that order. */
    boolean hasSinglePass() {
        return hasSinglePass;
    }

    /** Whether its keys are sorted only to find one that repeats, while its events go out in the order of its files. */
    boolean checksKeys() {
        return checksKeys;
    }

    DeltafeedException duplicateKey() {
        return ErrorCode.DUPLICATE_KEY.error(
                "%s %d has different rows with the same key %s, so a mirror would lose all but one."
                        .formatted(
                                plan.isSnapshot() ? "The snapshot of version" : "Version",
                                plan.version(),
                                plan.shape().key().fields().stream()
                                        .map(Field::name)
                                        .toList()));
    }

    /** The place after a change. */
    public RowPosition after(Changes changes, int index) {
        RowPosition.Pass pass =
                changes.type(index) == ChangeType.DELETE ? RowPosition.Pass.DELETES : RowPosition.Pass.REST;
        return new RowPosition(
                plan.isPaired(),
                changes.group(index),
                changes.offset(index),
                plan.isPaired() && !hasSinglePass ? pass : null,
                unchanged);
    }

    /** The position after a batch. A batch without changes ends the version. */
    public StreamPosition endOf(Changes changes) {
        return changes.size() == 0 ? StreamPosition.after(plan.anchor()) : at(after(changes, changes.size() - 1));
    }

    public VersionPlan plan() {
        return plan;
    }

    /** The share of its events that comes before a place in a {@link Stretch}. */
    public double shareSentAt(double place) {
        return plan.isPaired() ? place : shareOfFiles(place);
    }

    /** It is 0 until the files are counted. Counting lists them again, so it begins only when somebody asks. */
    double shareOfFiles(double bytesDone) {
        if (!isCounting.getAndSet(true)) {
            lane.blocking(Workload.BACKLOG).execute(this::countBytes);
        }
        return bytes == 0 ? 0 : bytesDone / bytes;
    }

    private void countBytes() {
        try {
            bytes = plan.countBytes();
        } catch (RuntimeException e) {
            // Reading the version meets a lasting fault too, and reports it.
            lane.after(RECOUNT_AFTER, () -> isCounting.set(false));
        }
    }

    /** A version without rows is never bound, so its schema never reaches a registry. The older schema goes first. */
    void bind(Function<RowShape, Binding> binder) {
        if (ofRows == null) {
            ofRemoved = binder.apply(plan.shapeOfRemoved());
            ofRows = binder.apply(plan.shape());
        }
    }

    Binding bindingOf(Split split) {
        return bindingOf(split.part().type());
    }

    /** A removed row may have its key in a type that the version's own schema cannot hold. */
    public RowFormat.Envelope envelopeOf(ChangeType type) {
        return bindingOf(type).encoder().envelope();
    }

    public StreamPosition at(RowPosition inVersion) {
        return new StreamPosition(plan.anchor(), inVersion, snapshot);
    }

    private Binding bindingOf(@Nullable ChangeType type) {
        return requireNonNull(type == ChangeType.DELETE ? ofRemoved : ofRows);
    }
}

package io.deltafeed.rows.stages;

import io.deltafeed.core.Sequence;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Plans, reads and encodes everything that follows a position. Several splits are under way at once, across versions,
 * and their changes and failures leave in order. Discarding it loses nothing that another cannot make again.
 */
final class FileReading {
    private static final int MAX_ITEMS_AHEAD = 96;
    private static final int BATCHES_PER_CORE = 4;
    /** Even the smallest file costs a call and a footer. */
    private static final int MIN_WORK_BYTES_PER_FILE = 64 << 10;

    /** @param split null at the end of the version */
    private record Slot(PlannedVersion version, @Nullable ReadStage split) {}

    private final StreamContext stream;
    private final PlanStage plan;
    private final Deque<Slot> slots = new ArrayDeque<>();
    private long bytesAhead;
    private long splitsDone;

    FileReading(StreamContext stream, ReadingPoint from, Supplier<Sequence<VersionPlan>> versions) {
        this.stream = stream;
        this.plan = new PlanStage(stream, from, versions);
    }

    /** Starts the steps that the sizes allow, and passes whatever is next and ready to the queue. */
    void advance(Sizes sizes, EventQueue events) {
        do {
            takePlanned(sizes);
        } while (passNextToQueue(sizes, events));
        plan.advance();
        int maxBatches =
                sizes.readsAhead() ? BATCHES_PER_CORE * stream.table.lane().cores() : 1;
        int headStart = 1;
        for (Slot slot : slots) {
            ReadStage split = slot.split();
            if (split != null) {
                split.advance(maxBatches);
                // Only the split after the one being read gets a head start, so that few files' pages are held
                // together.
                maxBatches = split.hasReadAll() ? maxBatches - split.batchCount() : headStart--;
            }
            if (!sizes.readsAhead()) {
                break;
            }
        }
    }

    /** The failure that comes next, once all before it is in the queue. */
    @Nullable
    RuntimeException failure() {
        if (slots.isEmpty()) {
            return plan.hasItems() ? null : plan.failure();
        }
        ReadStage split = slots.element().split();
        EncodeStage batch = split == null ? null : split.firstBatch();
        return batch != null ? batch.failure() : split == null ? null : split.failure();
    }

    @Nullable
    PlannedVersion firstVersion() {
        return slots.isEmpty() ? null : slots.element().version();
    }

    @Nullable
    Split firstSplit() {
        ReadStage first = slots.isEmpty() ? null : slots.element().split();
        return first == null ? null : first.split;
    }

    long splitsDone() {
        return splitsDone;
    }

    boolean isFinished() {
        return slots.isEmpty() && plan.isFinished();
    }

    void discard() {
        plan.discard();
        slots.stream().map(Slot::split).filter(Objects::nonNull).forEach(Stage::discard);
        slots.clear();
    }

    private void takePlanned(Sizes sizes) {
        while (slots.isEmpty() || (slots.size() < MAX_ITEMS_AHEAD && bytesAhead < sizes.filesAheadBytes())) {
            PlanStage.Item item = plan.poll();
            if (item == null) {
                return;
            }
            Split split = item.split();
            slots.add(new Slot(item.version(), split == null ? null : new ReadStage(stream, item.version(), split)));
            if (split != null) {
                bytesAhead += heldBytes(split);
                stream.addWork(Math.max(split.file().size(), MIN_WORK_BYTES_PER_FILE));
            }
        }
    }

    /** Passes the next finished batch, or the end of a split or a version, to the queue. Returns false if none is ready. */
    private boolean passNextToQueue(Sizes sizes, EventQueue events) {
        Slot first = slots.peek();
        if (first == null || !events.accepts(first.version(), sizes)) {
            return false;
        }
        ReadStage split = first.split();
        if (split == null) {
            events.endVersion(first.version());
            slots.remove();
            return true;
        } else if (split.isFinished()) {
            split.discard();
            slots.remove();
            bytesAhead -= heldBytes(split.split);
            splitsDone++;
            return true;
        }
        EncodeStage batch = split.firstBatch();
        EncodeStage.Encoded encoded = batch == null ? null : batch.encoded();
        if (batch == null || encoded == null) {
            return false;
        }
        stream.addWork(encoded.memory().bytes());
        events.add(first.version(), split.split, encoded);
        batch.taken();
        return true;
    }

    private long heldBytes(Split split) {
        return Math.max(0, Math.min(split.file().size(), stream.sizes.windowBytes()));
    }
}

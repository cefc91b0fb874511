package io.deltafeed.rows.stages;

import io.deltafeed.core.Sequence;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.runtime.Workload;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists the splits that follow a position, in their order, a few at a time. */
final class PlanStage extends Stage {
    private static final int ITEMS_PER_STEP = 32;

    /** @param split null at the end of the version */
    record Item(PlannedVersion version, @Nullable Split split) {}

    private final ReadingPoint from;
    private final RowFormat format;
    /** Filled while a step runs, so that a slow commit does not hold back the splits before it. */
    private final Queue<Item> planned = new ConcurrentLinkedQueue<>();

    private Sequence<Item> items;
    private @Nullable RowShape lastShape;
    private @Nullable Binding lastBinding;
    private boolean hasPlannedAll;

    PlanStage(StreamContext stream, ReadingPoint from, Supplier<Sequence<VersionPlan>> versions) {
        super(stream);
        this.from = from;
        this.format = Binding.formatOf(stream.options);
        this.items = Sequence.<VersionPlan>empty().then(versions).flatMap(this::itemsOf);
    }

    void advance() {
        if (isIdle() && !hasPlannedAll && planned.size() < ITEMS_PER_STEP) {
            start(stream.table.lane().blocking(Workload.SMALL), stream.table.atThisMoment(this::planSome)::run);
        }
    }

    @Nullable
    Item poll() {
        return planned.poll();
    }

    boolean hasItems() {
        return !planned.isEmpty();
    }

    boolean isFinished() {
        return isIdle() && hasPlannedAll && planned.isEmpty();
    }

    @Override
    void letGo() {
        items.close();
        items = Sequence.empty();
        planned.clear();
    }

    private void planSome() {
        for (int i = 0; i < ITEMS_PER_STEP && !isDiscarded(); i++) {
            Item item = items.next();
            if (item == null) {
                hasPlannedAll = true;
                memory.close();
                return;
            }
            planned.add(item);
            stream.changed();
        }
    }

    private Sequence<Item> itemsOf(VersionPlan plan) {
        memory.close();
        memory.reserve(Math.min(plan.planningBytes(), stream.table.budget().capacityBytes() / 16));
        PlannedVersion version = new PlannedVersion(plan, from.start(), stream.options, stream.table.lane());
        return from.splitsLeftIn(version)
                .map(split -> {
                    version.bind(this::bindingOf);
                    return new Item(version, split);
                })
                .then(() -> Sequence.of(List.of(new Item(version, null))));
    }

    /** Most versions have the shape of the one before. */
    private Binding bindingOf(RowShape shape) {
        if (lastBinding == null || !shape.equals(lastShape)) {
            lastBinding = Binding.of(stream.options, format, shape);
            lastShape = shape;
        }
        return lastBinding;
    }
}

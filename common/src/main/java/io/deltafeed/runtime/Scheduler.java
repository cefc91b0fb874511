package io.deltafeed.runtime;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Runs the work of all tables in short steps. Steps that compute share the cores. Steps that wait share the slots of
 * their table's store, so a store that hangs holds up only its own tables. Thread-safe.
 */
public final class Scheduler implements AutoCloseable {
    /** The kinds of step, with the slots that each store has for small work and for backlogs. */
    enum Waiting {
        DOWNLOAD(16, 48),
        BLOCKING(12, 3);

        private final int smallSlots;
        private final int backlogSlots;

        Waiting(int smallSlots, int backlogSlots) {
            this.smallSlots = smallSlots;
            this.backlogSlots = backlogSlots;
        }
    }

    private record StoreQueue(String store, Waiting kind, Workload workload) {}

    private final Machine machine;
    private final Map<Workload, TurnQueue> computing = new EnumMap<>(Workload.class);
    private final Map<StoreQueue, TurnQueue> waiting = new ConcurrentHashMap<>();

    private final Set<Runnable> atClose = ConcurrentHashMap.newKeySet();
    private volatile boolean isClosed;

    /** It takes the machine over, and closes it. */
    public Scheduler(Machine machine) {
        this.machine = machine;
        int cores = machine.cores();
        for (Workload workload : Workload.values()) {
            computing.put(workload, new TurnQueue(machine, waitingTables -> cores));
        }
    }

    /** A place for one table, whose files lie in the store of that name. */
    public Lane newLane(String store) {
        return new Lane(this, store);
    }

    /**
     * No step runs after closing, so whoever waits for one must be told. The action is given the failure to end with. It is
     * called at once if the scheduler is closed already.
     */
    public Machine.Alarm atClose(Consumer<DeltafeedException> action) {
        Runnable notice = () -> action.accept(stopped());
        atClose.add(notice);
        if (isClosed) {
            tell(notice);
        }
        return () -> atClose.remove(notice);
    }

    /** What work fails with that closing has cut short. */
    public static DeltafeedException stopped() {
        return ErrorCode.STORAGE_UNAVAILABLE.error("The tables have been closed, since deltafeed is stopping.");
    }

    @Override
    public void close() {
        isClosed = true;
        try (machine) {
            atClose.forEach(this::tell);
        }
    }

    private void tell(Runnable notice) {
        if (atClose.remove(notice)) {
            notice.run();
        }
    }

    Machine machine() {
        return machine;
    }

    TurnQueue computing(Workload workload) {
        return requireNonNull(computing.get(workload));
    }

    TurnQueue waiting(String store, Waiting kind, Workload workload) {
        return waiting.computeIfAbsent(
                new StoreQueue(store, kind, workload), absent -> new TurnQueue(machine, slotsFor(kind, workload)));
    }

    private TurnQueue.Slots slotsFor(Waiting kind, Workload workload) {
        return switch (workload) {
            case SMALL -> waitingTables -> kind.smallSlots;
            case BACKLOG -> waitingTables -> kind.backlogSlots;
            case ROUTINE -> new RoutineSlots(machine);
        };
    }
}

package io.deltafeed.runtime;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs the work of all tables in short steps. Steps that compute share the cores. Steps that wait share the slots of
 * their table's store, so a store that hangs holds up only its own tables. Thread-safe.
 */
public final class Scheduler {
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

    public Scheduler(Machine machine) {
        this.machine = machine;
        for (Workload workload : Workload.values()) {
            computing.put(workload, new TurnQueue(machine, machine.cores()));
        }
    }

    /** A place for one table, whose files lie in the store of that name. */
    public Lane newLane(String store) {
        return new Lane(this, store);
    }

    Machine machine() {
        return machine;
    }

    TurnQueue computing(Workload workload) {
        return requireNonNull(computing.get(workload));
    }

    TurnQueue waiting(String store, Waiting kind, Workload workload) {
        return waiting.computeIfAbsent(
                new StoreQueue(store, kind, workload),
                absent -> new TurnQueue(machine, workload == Workload.SMALL ? kind.smallSlots : kind.backlogSlots));
    }
}

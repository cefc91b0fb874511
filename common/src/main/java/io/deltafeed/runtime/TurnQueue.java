package io.deltafeed.runtime;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;

/** Steps that share a number of slots. Tables take turns, and the steps of one table start in order. */
final class TurnQueue {
    private record Step(int slots, Runnable work) {}

    private final Machine machine;
    private final int slots;
    /** In the order of their next turns. */
    private final Map<Lane, Queue<Step>> waiting = new LinkedHashMap<>();

    private int slotsTaken;

    TurnQueue(Machine machine, int slots) {
        this.machine = machine;
        this.slots = slots;
    }

    /** A step that wants more slots than there are runs alone. */
    synchronized void add(Lane table, long slotsWanted, Runnable work) {
        waiting.computeIfAbsent(table, absent -> new ArrayDeque<>())
                .add(new Step((int) Math.min(slotsWanted, slots), work));
        startWhatFits();
    }

    private void startWhatFits() {
        while (!waiting.isEmpty()) {
            Lane table = waiting.keySet().iterator().next();
            Queue<Step> steps = requireNonNull(waiting.get(table));
            if (slotsTaken + steps.element().slots() > slots) {
                return;
            }
            Step step = steps.remove();
            waiting.remove(table);
            if (!steps.isEmpty()) {
                waiting.put(table, steps);
            }
            slotsTaken += step.slots();
            machine.start(() -> run(step));
        }
    }

    private void run(Step step) {
        try {
            step.work().run();
        } finally {
            synchronized (this) {
                slotsTaken -= step.slots();
                startWhatFits();
            }
        }
    }
}

package io.deltafeed.runtime;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Steps that share a number of slots. Tables take turns, and the steps of one table start in order. */
final class TurnQueue {
    /** How many slots there are now. */
    interface Slots {
        int given(int waitingTables);
    }

    private record Step(long slots, Runnable work) {}

    private final Machine machine;
    private final Slots slots;
    /** In the order of their next turns. */
    private final Map<Lane, Queue<Step>> waiting = new LinkedHashMap<>();

    private long slotsTaken;

    TurnQueue(Machine machine, Slots slots) {
        this.machine = machine;
        this.slots = slots;
    }

    /** A step that wants more slots than there are runs alone. */
    synchronized void add(Lane table, long slotsWanted, Runnable work) {
        waiting.computeIfAbsent(table, absent -> new ArrayDeque<>()).add(new Step(slotsWanted, work));
        startWhatFits();
    }

    /** How many tables have a step that waits for a slot. */
    synchronized int waitingTables() {
        return waiting.size();
    }

    private void startWhatFits() {
        for (Machine.Work work = nextThatFits(); work != null; work = nextThatFits()) {
            machine.start(work);
        }
    }

    private Machine.@Nullable Work nextThatFits() {
        if (waiting.isEmpty()) {
            return null;
        }
        Lane table = waiting.keySet().iterator().next();
        Queue<Step> steps = requireNonNull(waiting.get(table));
        if (slotsTaken > 0 && slotsTaken + steps.element().slots() > slots.given(waiting.size())) {
            return null;
        }
        Step step = steps.remove();
        waiting.remove(table);
        if (!steps.isEmpty()) {
            waiting.put(table, steps);
        }
        slotsTaken += step.slots();
        return () -> run(step);
    }

    private Machine.@Nullable Work run(Step step) {
        try {
            step.work().run();
        } catch (RuntimeException | Error bug) {
            Optional.ofNullable(finish(step)).ifPresent(machine::start);
            throw bug;
        }
        return finish(step);
    }

    private synchronized Machine.@Nullable Work finish(Step step) {
        slotsTaken -= step.slots();
        Machine.Work next = nextThatFits();
        startWhatFits();
        return next;
    }
}

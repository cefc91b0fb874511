package io.deltafeed.rows.pairing;

import io.deltafeed.core.Sequence;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** An external merge sort of images. Closing it frees its files. */
final class Sorter implements AutoCloseable {
    /** Each run that is being merged holds buffers and a file descriptor. */
    private static final int MAX_RUNS_PER_LEVEL = 64;

    private final Spill spill;
    /** A run of each level is a full level below, merged. */
    private final List<List<Run>> levels = new ArrayList<>();

    private List<Image> held = new ArrayList<>();
    private long heldBytes;

    Sorter(Spill spill) {
        this.spill = spill;
    }

    void add(Image image) {
        held.add(image);
        heldBytes += image.heapBytes();
        if (heldBytes > spill.memoryBytes()) {
            keep(Run.of(takeHeld(), spill.folder()), 0);
        }
    }

    /** Everything added. It can be read until the sorter is closed. */
    Sequence<Image> sorted() {
        List<Sequence<Image>> sources = new ArrayList<>(List.of(takeHeld()));
        levels.forEach(sources::addAll);
        return sources.size() == 1 ? sources.get(0) : merge(sources);
    }

    @Override
    public void close() {
        levels.forEach(runs -> runs.forEach(Run::close));
        levels.clear();
    }

    private Sequence<Image> takeHeld() {
        List<Image> images = held;
        images.sort(Image.ORDER);
        held = new ArrayList<>();
        heldBytes = 0;
        return Sequence.of(images);
    }

    private void keep(Run run, int level) {
        if (level == levels.size()) {
            levels.add(new ArrayList<>());
        }
        List<Run> runs = levels.get(level);
        runs.add(run);
        if (runs.size() == MAX_RUNS_PER_LEVEL) {
            Run merged = Run.of(merge(runs), spill.folder());
            runs.forEach(Run::close);
            runs.clear();
            keep(merged, level + 1);
        }
    }

    private static Sequence<Image> merge(List<? extends Sequence<Image>> sources) {
        PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::image, Image.ORDER));
        sources.forEach(source -> pull(source, heads));
        return () -> {
            Head least = heads.poll();
            if (least == null) {
                return null;
            }
            pull(least.source(), heads);
            return least.image();
        };
    }

    private static void pull(Sequence<Image> source, PriorityQueue<Head> heads) {
        Image next = source.next();
        if (next != null) {
            heads.add(new Head(next, source));
        }
    }

    private record Head(Image image, Sequence<Image> source) {}
}

package io.deltafeed.rows.pairing;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Several sorted sources as one. It keeps no state but theirs, so it can be dropped and made again at any time. */
final class Merge implements SortedImages {
    private final PriorityQueue<SortedImages> others =
            new PriorityQueue<>((a, b) -> requireNonNull(a.head()).compareTo(requireNonNull(b.head())));
    /** Kept out of the heap, so that a source that stays in front costs one comparison for each image. */
    private @Nullable SortedImages least;

    Merge(List<? extends SortedImages> sources) {
        sources.stream().filter(source -> source.head() != null).forEach(others::add);
        least = others.poll();
    }

    @Override
    public @Nullable Image head() {
        return least == null ? null : least.head();
    }

    @Override
    public void advance() {
        SortedImages current = requireNonNull(least);
        current.advance();
        Image next = current.head();
        SortedImages rival = others.peek();
        if (next == null) {
            least = others.poll();
        } else if (rival != null && next.compareTo(requireNonNull(rival.head())) > 0) {
            least = others.poll();
            others.add(current);
        }
    }
}

package io.deltafeed.rows.pairing;

import io.deltafeed.core.Sequence;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A version's images as pairs, key by key. A key with at most one image on each side gives one pair. Any other gives
 * each of its old rows and then each of its new ones, however many they are.
 */
public final class Pairing implements Sequence<Pair> {
    private final Sorter sorter;
    private final Lookahead sorted;
    private final Spill spill;
    private final boolean dropCopies;
    private Sequence<Pair> ofRepeatedKey = Sequence.empty();
    private long keyIndex = -1;

    /**
     * Consumes and closes the images, which is the long step.
     *
     * @param dropCopies whether a row that is the same before and after counts as no change
     */
    public static Sequence<Pair> of(Sequence<Image> images, boolean dropCopies, Spill spill) {
        Sorter sorter = new Sorter(spill);
        try {
            images.forEach(sorter::add);
            return new Pairing(sorter, dropCopies, spill);
        } catch (RuntimeException | Error e) {
            sorter.close();
            throw e;
        }
    }

    private Pairing(Sorter sorter, boolean dropCopies, Spill spill) {
        this.sorter = sorter;
        this.sorted = new Lookahead(sorter.sorted());
        this.dropCopies = dropCopies;
        this.spill = spill;
    }

    @Override
    public @Nullable Pair next() {
        Pair pair = ofRepeatedKey.next();
        while (pair == null) {
            Image first = sorted.peek();
            if (first == null) {
                return null;
            }
            keyIndex++;
            pair = firstOf(dropCopies ? new Uncopied(first) : () -> sorted.takeWithKeyOf(first));
        }
        return pair;
    }

    @Override
    public void close() {
        try (sorter) {
            ofRepeatedKey.close();
        }
    }

    private @Nullable Pair firstOf(Sequence<Image> ofKey) {
        Image one = ofKey.next();
        if (one == null) {
            return null;
        }
        Image two = ofKey.next();
        if (two == null) {
            return alone(one, 0, true);
        }
        Image three = ofKey.next();
        if (three == null && one.isAfter() != two.isAfter()) {
            return new Pair(
                    one.key(), (one.isAfter() ? two : one).row(), (one.isAfter() ? one : two).row(), keyIndex, 0, true);
        }
        Sequence<Image> taken = Sequence.of(Arrays.asList(one, two, three));
        ofRepeatedKey.close();
        ofRepeatedKey = oldThenNew(one, taken.then(() -> ofKey));
        return ofRepeatedKey.next();
    }

    private Sequence<Pair> oldThenNew(Image ofKey, Sequence<Image> images) {
        Sorter newRows = new Sorter(spill);
        Sequence<Image> oldRows = images.filter(image -> {
            if (image.isAfter()) {
                newRows.add(image);
            }
            return !image.isAfter();
        });
        return new Sequence<>() {
            private @Nullable Lookahead ordered;
            private long index;

            @Override
            public @Nullable Pair next() {
                if (ordered == null) {
                    ordered = new Lookahead(oldRows.then(newRows::sorted));
                }
                Image image = ordered.takeWithKeyOf(ofKey);
                return image == null ? null : alone(image, index++, ordered.peek() == null);
            }

            @Override
            public void close() {
                newRows.close();
            }
        };
    }

    private Pair alone(Image image, long indexInKey, boolean isLastOfKey) {
        byte[] row = image.row();
        return new Pair(
                image.key(),
                image.isAfter() ? null : row,
                image.isAfter() ? row : null,
                keyIndex,
                indexInKey,
                isLastOfKey);
    }

    /** One key's images, in which equal rows on opposite sides cancel. They are neighbours, so counting is enough. */
    private final class Uncopied implements Sequence<Image> {
        private Image row;
        private long surplusAfter;

        Uncopied(Image first) {
            this.row = first;
        }

        @Override
        public @Nullable Image next() {
            while (surplusAfter == 0) {
                Image next = sorted.peek();
                if (next == null || !next.hasKeyOf(row)) {
                    return null;
                }
                row = next;
                while (next != null && Arrays.equals(next.row(), row.row()) && sorted.takeWithKeyOf(row) != null) {
                    surplusAfter += next.isAfter() ? 1 : -1;
                    next = sorted.peek();
                }
            }
            boolean isAfter = surplusAfter > 0;
            surplusAfter += isAfter ? -1 : 1;
            return new Image(row.key(), row.row(), isAfter);
        }
    }
}

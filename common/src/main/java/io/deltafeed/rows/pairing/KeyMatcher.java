package io.deltafeed.rows.pairing;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns sorted images into changes, in moves that each do a constant amount of work. A key with at most one image on
 * each side gives one change. Any other gives each of its old rows and then each of its new ones, however many they are.
 * A key that loses a row and keeps another ends with the row that it keeps.
 */
final class KeyMatcher {
    /** The most images that one move writes. */
    static final int MAX_IMAGES_PER_MOVE = 2;

    /** What the moves of one step work with. */
    interface Step {
        SortedImages images();

        /** Keeps a new row of a repeated key until the key's old rows are out. */
        void defer(Image newRow);

        /** Those rows in their order; or null if they can only be had in the next step. */
        @Nullable
        SortedImages deferred();

        /** The version leaves the key with two different rows. */
        void foundDuplicate();

        /** Those rows have all been read. */
        void clearDeferred();

        void write(@Nullable Image before, @Nullable Image after, long keyIndex, long indexInKey, boolean isLastOfKey);
    }

    private final boolean dropsCopies;
    /** Counts the keys in their order, also those whose rows were all copies. */
    private long keyIndex = -1;

    private @Nullable Image key;
    /** Equal rows are neighbours, so counting them is enough for those on opposite sides to cancel. */
    private @Nullable Image counted;

    private long surplusAfter;
    /** The key's images, until a third shows that it is repeated. */
    private final List<Image> firstTwo = new ArrayList<>(2);

    /** A row that the key has after the version, also if it is only a copy. */
    private @Nullable Image remaining;

    private boolean hasOldRows;
    private boolean hasNewRows;
    private boolean isRepeated;
    private boolean isAtNewRows;
    /** A row of a repeated key is written when it is known whether another follows. */
    private @Nullable Image heldBack;

    private long indexInKey;
    private boolean isFinished;
    private long imagesTaken;

    /** @param dropsCopies whether a row that is the same before and after counts as no change */
    KeyMatcher(boolean dropsCopies) {
        this.dropsCopies = dropsCopies;
    }

    boolean isFinished() {
        return isFinished;
    }

    long imagesTaken() {
        return imagesTaken;
    }

    /** Returns whether another move can follow in this step. */
    boolean move(Step step) {
        if (isAtNewRows) {
            return moveAmongNewRows(step);
        }
        SortedImages images = step.images();
        Image next = images.head();
        boolean hasSameKey = key != null && next != null && next.hasKeyOf(key);
        if (counted != null) {
            count(counted, hasSameKey ? next : null, step);
        } else if (next != null && (hasSameKey || key == null)) {
            keyIndex += hasSameKey ? 0 : 1;
            key = next;
            if (dropsCopies) {
                counted = next;
                surplusAfter = next.isAfter() ? 1 : -1;
            } else {
                accept(next, step);
            }
            take(next, step);
        } else if (key != null) {
            endKey(step);
        } else {
            isFinished = true;
        }
        return !isFinished;
    }

    /** Lets go of the arrays that its few images are slices of. */
    void detach() {
        key = key == null ? null : key.detached();
        counted = counted == null ? null : counted.detached();
        heldBack = heldBack == null ? null : heldBack.detached();
        remaining = remaining == null ? null : remaining.detached();
        firstTwo.replaceAll(Image::detached);
    }

    private void take(Image head, Step step) {
        if (head.isAfter()) {
            if (remaining != null && !remaining.hasRowOf(head)) {
                step.foundDuplicate();
            }
            remaining = head;
        }
        step.images().advance();
        imagesTaken++;
    }

    private void count(Image row, @Nullable Image nextOfKey, Step step) {
        if (nextOfKey != null && nextOfKey.hasRowOf(row)) {
            surplusAfter += nextOfKey.isAfter() ? 1 : -1;
            take(nextOfKey, step);
        } else if (surplusAfter != 0) {
            accept(row.onSide(surplusAfter > 0), step);
            surplusAfter -= Long.signum(surplusAfter);
        } else {
            counted = null;
        }
    }

    private void accept(Image image, Step step) {
        hasNewRows |= image.isAfter();
        hasOldRows |= !image.isAfter();
        if (!isRepeated && firstTwo.size() < 2) {
            firstTwo.add(image);
        } else {
            becomeRepeated(step);
            acceptRepeated(image, step);
        }
    }

    private void becomeRepeated(Step step) {
        isRepeated = true;
        firstTwo.forEach(image -> acceptRepeated(image, step));
        firstTwo.clear();
    }

    private void acceptRepeated(Image image, Step step) {
        if (image.isAfter()) {
            step.defer(image);
        } else {
            holdBack(image, step);
        }
    }

    private void endKey(Step step) {
        if (hasOldRows && !hasNewRows && remaining != null) {
            // The copy is deleted too, so that the events still add up to the table.
            Image copy = remaining;
            accept(copy.onSide(false), step);
            accept(copy, step);
        }
        remaining = null;
        hasOldRows = false;
        hasNewRows = false;

        if (isRepeated
                || (firstTwo.size() == 2
                        && firstTwo.get(0).isAfter() == firstTwo.get(1).isAfter())) {
            becomeRepeated(step);
            isAtNewRows = true;
            return;
        }
        Image before = null;
        Image after = null;
        for (int i = 0; i < firstTwo.size(); i++) {
            Image image = firstTwo.get(i);
            before = image.isAfter() ? before : image;
            after = image.isAfter() ? image : after;
        }
        if (!firstTwo.isEmpty()) {
            step.write(before, after, keyIndex, 0, true);
        }
        firstTwo.clear();
        key = null;
    }

    private boolean moveAmongNewRows(Step step) {
        SortedImages newRows = step.deferred();
        if (newRows == null) {
            return false;
        }
        Image next = newRows.head();
        holdBack(next, step);
        if (next != null) {
            newRows.advance();
        } else {
            step.clearDeferred();
            isAtNewRows = false;
            isRepeated = false;
            indexInKey = 0;
            key = null;
        }
        return true;
    }

    /** @param next null after the key's last row */
    private void holdBack(@Nullable Image next, Step step) {
        Image row = heldBack;
        if (row != null) {
            step.write(row.isAfter() ? null : row, row.isAfter() ? row : null, keyIndex, indexInKey++, next == null);
        }
        heldBack = next;
    }
}

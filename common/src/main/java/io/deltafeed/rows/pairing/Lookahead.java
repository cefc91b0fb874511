package io.deltafeed.rows.pairing;

import io.deltafeed.core.Sequence;
import org.jspecify.annotations.Nullable;

/** Sorted images, with the next one in view. */
final class Lookahead {
    private final Sequence<Image> images;
    private @Nullable Image next;

    Lookahead(Sequence<Image> images) {
        this.images = images;
        this.next = images.next();
    }

    @Nullable
    Image peek() {
        return next;
    }

    /** The next image, unless it has another key. */
    @Nullable
    Image takeWithKeyOf(Image image) {
        Image taken = next;
        if (taken == null || !taken.hasKeyOf(image)) {
            return null;
        }
        next = images.next();
        return taken;
    }
}

package io.deltafeed.publisher.verify;

/** A topic cannot be compared at this moment, but may be a little later. The message says why. */
final class Unsettled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unsettled(String reason) {
        super(reason, null, false, false);
    }
}

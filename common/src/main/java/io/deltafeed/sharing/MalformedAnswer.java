package io.deltafeed.sharing;

/** An answer that breaks the protocol. Its message says how, and quotes nothing of the answer. */
final class MalformedAnswer extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MalformedAnswer(String fault) {
        super(fault);
    }
}

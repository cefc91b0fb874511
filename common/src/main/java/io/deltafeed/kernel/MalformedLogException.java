package io.deltafeed.kernel;

/** A log file breaks the Delta protocol. {@link LogReader} adds which file it is. */
final class MalformedLogException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MalformedLogException(String problem) {
        super(problem);
    }
}

package io.deltafeed.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.runtime.Shortage;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The verdict that a file's bytes are not valid, where no {@link IOException} can be thrown. Any other unchecked failure is a bug. */
public final class MalformedFileException extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    /** @param problem goes on from "The file cannot be read:", and quotes no value */
    public MalformedFileException(String problem) {
        super(new IOException(problem));
    }

    /** Decoders trust a page's lengths and offsets, so bad ones show as their failures. A refusal of memory or storage passes. */
    static RuntimeException ofDecoder(RuntimeException failure) {
        Throwable cause =
                failure instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : failure;
        return failure instanceof Shortage || DeltafeedException.within(failure) != null
                ? failure
                : new MalformedFileException(requireNonNullElse(cause.getMessage(), "its bytes are not valid Parquet"));
    }
}

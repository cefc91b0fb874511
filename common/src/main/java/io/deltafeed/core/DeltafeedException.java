package io.deltafeed.core;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A failure with a known cause, made by {@link ErrorCode#error}. Its message says what happened and the remedy, and
 * holds no secret. The table's name is added by whoever shows it, since one table may be shared under several.
 */
public final class DeltafeedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    DeltafeedException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** The one among a failure's causes, which libraries that call back into deltafeed wrap in their own. */
    public static @Nullable DeltafeedException within(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof DeltafeedException known) {
                return known;
            }
        }
        return null;
    }

    /** Reports a bug. The bug's own message is left out, since it may quote a row. */
    public static DeltafeedException unexpected(Throwable bug) {
        return ErrorCode.UNEXPECTED.error(
                "deltafeed failed with " + bug.getClass().getName() + ". Please report that, with the log.", bug);
    }

    /** The known cause of a failure. A failure without one is a bug, which is logged with its subject. */
    public static DeltafeedException of(Throwable failure, Object subject) {
        DeltafeedException known = within(failure);
        if (known != null) {
            return known;
        }
        LoggerFactory.getLogger(DeltafeedException.class).error("Unexpected failure in {}", subject, failure);
        return unexpected(failure);
    }

    /** This failure with a sentence added to its message, unless that is empty. */
    public DeltafeedException withRemedy(String remedy) {
        return remedy.isEmpty() ? this : code.error(getMessage() + " " + remedy, this);
    }

    public ErrorCode code() {
        return code;
    }

    public boolean isPassing() {
        return code.fault() == ErrorCode.Fault.TRANSIENT;
    }

    /** For a caller that has an answer to a lasting failure, but none to a fault that a retry may end. */
    public void throwIfTransient() {
        if (isPassing()) {
            throw this;
        }
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}

package io.deltafeed.core;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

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

    public ErrorCode code() {
        return code;
    }

    public boolean isPassing() {
        return code.fault() == ErrorCode.Fault.PASSING;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}

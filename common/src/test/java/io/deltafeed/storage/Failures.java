package io.deltafeed.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

public final class Failures {
    private Failures() {}

    public static AbstractThrowableAssert<?, ? extends Throwable> assertFails(ErrorCode code, ThrowingCallable call) {
        return assertThatThrownBy(call)
                .isInstanceOf(DeltafeedException.class)
                .hasFieldOrPropertyWithValue("code", code);
    }
}

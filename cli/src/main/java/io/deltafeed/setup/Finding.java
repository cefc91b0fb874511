package io.deltafeed.setup;

import io.deltafeed.core.DeltafeedException;

/** The outcome of one thing that {@code check} tried. Unless it is fine, the text ends with the fix. */
public record Finding(Verdict verdict, String subject, String text) {
    public enum Verdict {
        OK,
        /** It works, perhaps not as its operator expects. */
        WARN,
        FAIL
    }

    static Finding ok(Object subject, String text) {
        return new Finding(Verdict.OK, subject.toString(), text);
    }

    static Finding warn(Object subject, String text) {
        return new Finding(Verdict.WARN, subject.toString(), text);
    }

    static Finding fail(Object subject, String text) {
        return new Finding(Verdict.FAIL, subject.toString(), text);
    }

    static Finding fail(Object subject, DeltafeedException cause) {
        return fail(subject, cause.getMessage());
    }
}

package io.deltafeed.console;

import java.io.Console;
import org.jspecify.annotations.Nullable;

/** Whether a person is at the other end. */
public final class Terminal {
    private Terminal() {}

    /** Null if input or output is redirected. JDK 22 to 24 have a console even then, and a method to tell. */
    @SuppressWarnings("SystemConsoleNull")
    public static @Nullable Console console() {
        Console console = System.console();
        try {
            return console == null
                            || Console.class
                                    .getMethod("isTerminal")
                                    .invoke(console)
                                    .equals(false)
                    ? null
                    : console;
        } catch (ReflectiveOperationException beforeJdk22) {
            return console;
        }
    }
}

package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.console.StandardOutput;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** Runs a command in the test's own process, which is far quicker where no signal, log or folder matters. */
public final class Commands {
    private Commands() {}

    /** Each argument counts as its {@code toString()}. */
    public static Result run(Object... args) {
        return run(false, args);
    }

    /** As if its standard output were a terminal. */
    static Result runOnTerminal(Object... args) {
        return run(true, args);
    }

    private static Result run(boolean onTerminal, Object[] args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StringWriter err = new StringWriter();
        PrintWriter text = new PrintWriter(out, true, UTF_8);
        int status = Main.commandLine(new StandardOutput(out, onTerminal))
                .setOut(text)
                .setErr(new PrintWriter(err, true))
                .execute(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        text.flush();
        return new Result(status, out.toString(UTF_8), err.toString());
    }
}

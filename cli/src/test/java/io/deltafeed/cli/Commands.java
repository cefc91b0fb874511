package io.deltafeed.cli;

import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** Runs a command in the test's own process, which is far quicker where no signal, log or folder matters. */
final class Commands {
    private Commands() {}

    /** Each argument counts as its {@code toString()}. */
    static Result run(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }
}

package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.console.StandardOutput;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs a command in the test's own process, which is far quicker where no signal, log or folder matters. */
public final class Commands {
    private static final Pattern INSIDE = Pattern.compile("\"(group|offset)\":[1-9]");
    private static final Duration LONGER_THAN_BETWEEN_SAVES = Duration.ofMillis(1100);

    private Commands() {}

    /** Each argument counts as its {@code toString()}. */
    public static Result run(Object... args) {
        return run(false, args);
    }

    /** As if its standard output were a terminal. */
    static Result runOnTerminal(Object... args) {
        return run(true, args);
    }

    /** Runs {@code changes} into an output that is slow, and that fails once a position inside a version is stored. */
    public static void runUntilInsideAVersion(Path positionFile, Object... args) {
        OutputStream failing = new OutputStream() {
            private boolean hasStalled;

            @Override
            public void write(int oneByte) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (Files.exists(positionFile)
                        && INSIDE.matcher(Files.readString(positionFile)).find()) {
                    throw new IOException("The disk is full");
                } else if (length > 0 && !hasStalled) {
                    hasStalled = true;
                    await().pollDelay(LONGER_THAN_BETWEEN_SAVES).until(() -> true);
                }
            }
        };
        StringWriter err = new StringWriter();
        Main.commandLine(new StandardOutput(failing, false, Optional.empty()))
                .setErr(new PrintWriter(err, true))
                .execute(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        assertThat(err.toString()).contains("Cannot write the output");
    }

    private static Result run(boolean onTerminal, Object[] args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StringWriter err = new StringWriter();
        PrintWriter text = new PrintWriter(out, true, UTF_8);
        int status = Main.commandLine(new StandardOutput(out, onTerminal, Optional.empty()))
                .setOut(text)
                .setErr(new PrintWriter(err, true))
                .execute(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
        text.flush();
        return new Result(status, out.toString(UTF_8), err.toString());
    }
}

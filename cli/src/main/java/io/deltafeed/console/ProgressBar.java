package io.deltafeed.console;

import java.io.PrintWriter;
import java.util.Locale;

/** A bar that redraws itself on one line of a terminal. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\u001b[K";

    private final PrintWriter terminal;

    public ProgressBar(PrintWriter terminal) {
        this.terminal = terminal;
    }

    /** The cursor goes back to the start of the line, so that a log line takes the bar's place. */
    public void show(long done, long inAll, String unit) {
        int filled = inAll == 0 ? 0 : (int) (WIDTH * done / inAll);
        terminal.printf(
                Locale.ROOT,
                "%s[%s%s] %,d of %,d %s\r",
                ERASE_LINE,
                "#".repeat(filled),
                ".".repeat(WIDTH - filled),
                done,
                inAll,
                unit);
        terminal.flush();
    }

    @Override
    public void close() {
        terminal.print(ERASE_LINE);
        terminal.flush();
    }
}

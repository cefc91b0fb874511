package io.deltafeed.console;

import java.io.PrintWriter;

/** A bar that redraws itself on one line of a terminal. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 20;
    private static final String ERASE_LINE = "\u001b[K";

    /** Only the last line of a text that wraps would be redrawn, so the terminal is told to cut it off. */
    private static final String WITHOUT_WRAPPING = "\u001b[?7l%s\u001b[?7h";

    private final PrintWriter terminal;

    public ProgressBar(PrintWriter terminal) {
        this.terminal = terminal;
    }

    /** A bar for a share from 0 to 1, and then the text. */
    public static String line(double share, String text) {
        int filled = Math.max(0, Math.min(WIDTH, (int) (WIDTH * share)));
        return "[" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + Printable.line(text);
    }

    /** The cursor goes back to the start of the line, so that a log line takes the bar's place. */
    public void show(double share, String text) {
        terminal.print(ERASE_LINE + WITHOUT_WRAPPING.formatted(line(share, text)) + "\r");
        terminal.flush();
    }

    @Override
    public void close() {
        erase();
    }

    public void erase() {
        terminal.print(ERASE_LINE);
        terminal.flush();
    }
}

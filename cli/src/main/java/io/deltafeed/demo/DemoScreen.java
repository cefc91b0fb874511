package io.deltafeed.demo;

import io.deltafeed.console.ProgressBar;
import io.deltafeed.publisher.status.FeedProgress;
import java.io.PrintWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Prints the demo's lines, with the backfill's bar below them. Where no terminal can redraw it, the bar is a line now and then. */
public final class DemoScreen implements AutoCloseable {
    private static final Duration BETWEEN_BAR_LINES = Duration.ofSeconds(3);

    private final PrintWriter out;
    private final @Nullable ProgressBar bar;
    private long nextBarLineNanos = System.nanoTime();

    public DemoScreen(PrintWriter out, boolean isTerminal) {
        this.out = out;
        this.bar = isTerminal ? new ProgressBar(out) : null;
    }

    public void println(String text) {
        eraseBar();
        out.println(text);
    }

    /** Shows the backfill's progress, or with null that there is none. */
    public void show(@Nullable FeedProgress progress) {
        if (progress == null) {
            eraseBar();
            return;
        }
        String text = "archive: " + progress.describe();
        if (bar != null) {
            bar.show(progress.done(), text);
        } else if (System.nanoTime() - nextBarLineNanos >= 0) {
            out.println(ProgressBar.line(progress.done(), text));
            nextBarLineNanos = System.nanoTime() + BETWEEN_BAR_LINES.toNanos();
        }
    }

    @Override
    public void close() {
        eraseBar();
    }

    private void eraseBar() {
        if (bar != null) {
            bar.erase();
        }
    }
}

package io.deltafeed.export;

import io.deltafeed.core.JsonLineWriter;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.EventCursor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Puts events on the output in one form. */
public interface Printer {
    /** Takes the event that is ready. */
    void print(EventCursor events) throws IOException;

    /** Lets the reader see what has been printed. */
    void flush() throws IOException;

    /** Leaves nothing that was taken unwritten, so that the position may be stored. */
    default void finish() throws IOException {
        flush();
    }

    /** One event a line. On a terminal they are in ASCII, which cannot steer it. */
    static Printer json(OutputStream out, boolean isTerminal) {
        JsonLineWriter lines = isTerminal ? JsonLineWriter.ascii(out) : JsonLineWriter.utf8(out);
        return new Printer() {
            @Override
            public void print(EventCursor events) throws IOException {
                events.writeLine(lines);
            }

            @Override
            public void flush() throws IOException {
                lines.flush();
            }
        };
    }

    /** For a person. The emphasis is put on what an update changed. */
    static Printer readable(OutputStream out, TableName table, UnaryOperator<String> emphasis, Consumer<String> notes) {
        return new ReadablePrinter(out, table, emphasis, notes);
    }
}

package io.deltafeed.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.console.ReadableEvents;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowEvent;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Events for a person. Without keys an update is two events. Spark writes the new row right after the old one, and such
 * a pair is shown as one line, with all its columns. Other writers put all old rows first, and those stay apart.
 */
final class ReadablePrinter implements Printer {
    private final Writer out;
    private final TableName table;
    private final UnaryOperator<String> emphasis;
    private final Consumer<String> notes;

    /** An old row, until it is known whether its new row follows. */
    private @Nullable JsonNode held;

    private String unpairedVersion = "";

    ReadablePrinter(OutputStream out, TableName table, UnaryOperator<String> emphasis, Consumer<String> notes) {
        this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        this.table = table;
        this.emphasis = emphasis;
        this.notes = notes;
    }

    @Override
    public void print(EventCursor events) throws IOException {
        RowEvent taken = events.take();
        JsonNode event = Json.MAPPER.readTree(taken.value());
        if (ReadableEvents.isFlat(event)) {
            println(ReadableEvents.flat(table.toString(), event));
            return;
        }
        String type = event.at("/source/change_type").asString("");
        if (held != null && type.equals("update_postimage") && versionOf(held).equals(versionOf(event))) {
            println(ReadableEvents.wholeUpdate(held.path("before"), event, emphasis));
            held = null;
            return;
        }
        printHeld();
        if (type.equals("update_preimage") && !versionOf(event).equals(unpairedVersion)) {
            held = event;
        } else if (type.startsWith("update")) {
            printHalf(event);
        } else {
            println(ReadableEvents.event(
                    taken.key() == null ? MissingNode.getInstance() : Json.MAPPER.readTree(taken.key()),
                    event,
                    emphasis));
        }
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void finish() throws IOException {
        printHeld();
        flush();
    }

    private void printHeld() throws IOException {
        JsonNode event = held;
        held = null;
        if (event != null) {
            printHalf(event);
        }
    }

    private void printHalf(JsonNode event) throws IOException {
        if (unpairedVersion.isEmpty()) {
            flush();
            notes.accept("To see each update on one line, name the columns that identify a row with --keys.");
        }
        unpairedVersion = versionOf(event);
        println(ReadableEvents.halfUpdate(event));
    }

    private void println(String line) throws IOException {
        out.append(line).append('\n');
    }

    private static String versionOf(JsonNode event) {
        return event.at("/source/version").toString();
    }
}

package io.deltafeed.lines;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some lines of a response, encoded, each with its newline.
 *
 * @param files how many of them are lines of files
 */
public record LineBlock(JsonBytes bytes, int files) {
    private static final int BYTES = 64 << 10;

    /** About what a line has besides the file's own texts: its names, numbers, id and signature. */
    private static final int LINE_OVERHEAD_BYTES = 700;

    private record Draft(List<Line> lines, int expectedBytes) {}

    /** The lines in order, encoded on all cores a few blocks ahead of their consumer. */
    public static Sequence<LineBlock> allOf(Sequence<Line> lines, LineEncoder encoder, DeltaTable table) {
        Sequence<Draft> drafts = Sequence.<Draft>from(() -> nextDraft(lines), lines::close);
        return table.computeAhead(drafts, Draft::expectedBytes, draft -> encode(draft, encoder));
    }

    private static @Nullable Draft nextDraft(Sequence<Line> lines) {
        List<Line> taken = new ArrayList<>();
        long bytes = 0;
        for (Line line; bytes < BYTES && (line = lines.next()) != null; ) {
            taken.add(line);
            bytes += LINE_OVERHEAD_BYTES + textChars(line);
        }
        return taken.isEmpty() ? null : new Draft(taken, Math.toIntExact(bytes));
    }

    private static long textChars(Line line) {
        if (line instanceof Line.MetadataLine metadata) {
            return metadata.metadata().schemaString().length();
        }
        return line instanceof Line.FileLine file ? file.file().textChars() : 0;
    }

    private static LineBlock encode(Draft draft, LineEncoder encoder) {
        JsonBytes bytes = new JsonBytes(new byte[draft.expectedBytes()], moreBytes -> {});
        int files = 0;
        for (Line line : draft.lines()) {
            encoder.encode(line, bytes);
            bytes.raw('\n');
            files += line instanceof Line.FileLine ? 1 : 0;
        }
        return new LineBlock(bytes, files);
    }
}

package io.deltafeed.rows.encode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Words;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.vector.Vector;

/** The text of a value in the {@code json} format. A value that is a JSON string there gives what the string holds. */
public final class JsonText {
    private final ValueWriters.ValueWriter writer;
    private final boolean isString;

    public JsonText(ColumnType type) {
        this.isString = type == ColumnType.Scalar.STRING;
        this.writer = new ValueWriters(ValueForm.PLAIN).of(type);
    }

    /** Appends the UTF-8 of a value that is not null. */
    public void write(Vector vector, int index, JsonBytes out) {
        if (isString
                && vector instanceof Vector.Bytes strings
                && Words.isAscii(strings.array(index), strings.start(index), strings.length(index))) {
            out.raw(strings.array(index), strings.start(index), strings.length(index));
            return;
        }
        int start = out.size();
        writer.write(vector, index, out);
        byte[] bytes = out.array();
        if (bytes[start] != '"') {
            return;
        }
        int length = out.size() - start - 2;
        for (int i = start + 1; i <= start + length; i++) {
            if (bytes[i] == '\\') {
                out.raw(Json.MAPPER.readValue(out.cut(start), String.class).getBytes(UTF_8));
                return;
            }
        }
        System.arraycopy(bytes, start + 1, bytes, start, length);
        out.advance(-2);
    }
}

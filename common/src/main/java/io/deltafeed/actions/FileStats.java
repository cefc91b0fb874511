package io.deltafeed.actions;

import io.deltafeed.core.Json;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** A file's statistics: JSON inside a JSON string. They are most of a line, so they are kept escaped for writing. */
public final class FileStats {
    private final byte[] quoted;

    public FileStats(String json) {
        this.quoted = Json.MAPPER.writeValueAsBytes(json);
    }

    public String json() {
        return Json.MAPPER.readValue(quoted, String.class);
    }

    /** Writes them as a string value to a generator of bytes. */
    public void writeTo(JsonGenerator out) {
        out.writeRawUTF8String(quoted, 1, quoted.length - 2);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FileStats stats && Arrays.equals(quoted, stats.quoted);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(quoted);
    }

    @Override
    public String toString() {
        return json();
    }
}

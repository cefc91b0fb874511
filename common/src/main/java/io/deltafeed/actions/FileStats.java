package io.deltafeed.actions;

import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A file's statistics: JSON inside a JSON string. They are most of a line, so they are kept escaped for writing. */
public final class FileStats {
    private final byte[] quoted;

    public FileStats(String json) {
        this.quoted = Json.quote(json);
    }

    public String json() {
        return Json.MAPPER.readValue(quoted, String.class);
    }

    /** How many bytes {@link #writeTo} writes. */
    public int size() {
        return quoted.length;
    }

    /** As a JSON string. */
    public void writeTo(JsonBytes out) {
        out.raw(quoted);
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

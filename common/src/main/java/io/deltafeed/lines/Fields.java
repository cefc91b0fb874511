package io.deltafeed.lines;

import io.deltafeed.actions.FileStats;
import io.deltafeed.core.Json;
import io.deltafeed.core.JsonBytes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the fields of JSON objects, and leaves out those that are null. A generator would take half of a line's time,
 * so they go straight to bytes.
 */
final class Fields {
    private final JsonBytes out;

    Fields(JsonBytes out) {
        this.out = out;
    }

    Fields open() {
        out.raw('{');
        return this;
    }

    Fields open(String name) {
        name(name);
        return open();
    }

    Fields close() {
        out.raw('}');
        return this;
    }

    Fields text(String name, @Nullable String value) {
        if (value != null) {
            quoted(name(name), value);
        }
        return this;
    }

    Fields number(String name, long value) {
        name(name).number(value);
        return this;
    }

    Fields number(String name, @Nullable Number value) {
        return value == null ? this : number(name, value.longValue());
    }

    Fields flag(String name, @Nullable Boolean value) {
        if (value != null) {
            name(name).bool(value);
        }
        return this;
    }

    Fields texts(String name, @Nullable List<String> values) {
        if (values != null) {
            name(name).raw(Json.MAPPER.writeValueAsBytes(values));
        }
        return this;
    }

    /** A null inside the map is written: it is a partition's value. */
    Fields textMap(String name, @Nullable Map<String, @Nullable String> values) {
        if (values == null) {
            return this;
        }
        open(name);
        values.forEach((key, value) -> quoted(quoted(separate(), key).raw(':'), value));
        return close();
    }

    Fields stats(@Nullable FileStats stats) {
        if (stats != null) {
            stats.writeTo(name("stats"));
        }
        return this;
    }

    /** Names are constants of the protocol, which need no escapes. */
    private JsonBytes name(String name) {
        return separate().raw('"').raw(name).raw('"').raw(':');
    }

    private JsonBytes separate() {
        return out.endsWith('{') ? out : out.raw(',');
    }

    private static JsonBytes quoted(JsonBytes to, @Nullable String text) {
        return text == null ? to.nullValue() : to.asciiString(text);
    }
}

package io.deltafeed.lines;

import io.deltafeed.actions.FileStats;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes the fields of JSON objects, and leaves out those that are null. */
record Fields(JsonGenerator out) {
    Fields open() {
        out.writeStartObject();
        return this;
    }

    Fields open(String name) {
        out.writeName(name);
        return open();
    }

    Fields close() {
        out.writeEndObject();
        return this;
    }

    Fields text(String name, @Nullable String value) {
        if (value != null) {
            out.writeStringProperty(name, value);
        }
        return this;
    }

    Fields number(String name, long value) {
        out.writeNumberProperty(name, value);
        return this;
    }

    Fields number(String name, @Nullable Number value) {
        return value == null ? this : number(name, value.longValue());
    }

    Fields flag(String name, @Nullable Boolean value) {
        if (value != null) {
            out.writeBooleanProperty(name, value);
        }
        return this;
    }

    Fields texts(String name, @Nullable List<String> values) {
        if (values != null) {
            out.writeArrayPropertyStart(name);
            values.forEach(out::writeString);
            out.writeEndArray();
        }
        return this;
    }

    /** A null inside the map is written: it is a partition's value. */
    Fields textMap(String name, @Nullable Map<String, @Nullable String> values) {
        if (values != null) {
            open(name);
            values.forEach(out::writeStringProperty);
            close();
        }
        return this;
    }

    Fields stats(@Nullable FileStats stats) {
        if (stats != null) {
            out.writeName("stats");
            stats.writeTo(out);
        }
        return this;
    }
}

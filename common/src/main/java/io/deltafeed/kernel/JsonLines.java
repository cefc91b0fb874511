package io.deltafeed.kernel;

import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.deltafeed.core.Sequence;
import io.deltafeed.runtime.HeapPlan;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * The lines of a JSON log file. A struct is an array of its fields, in the schema's order. Kernel's own reader builds a
 * tree for each line, and refuses what the protocol allows: blank lines, and any JSON at all in {@code commitInfo}.
 */
final class JsonLines implements Sequence<@Nullable Object[]> {

    /** About what a string costs besides its characters, so that a million empty ones count too. */
    private static final int CHARS_PER_TEXT = 32;

    /** Text that is skipped is never held, so its length has no limit. */
    private static final JsonMapper PARSERS = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(HeapPlan.MAX_ACTION_CHARS)
                            .build())
                    .build())
            .build();

    private final JsonParser in;
    private final StructType schema;
    private boolean hasBegun;
    private long charsInLine;

    JsonLines(InputStream bytes, StructType schema) {
        this.in = PARSERS.createParser(bytes);
        this.schema = schema;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        JsonToken token = in.nextToken();
        if (token == null && !hasBegun) {
            throw new MalformedLogException("it is empty");
        }
        hasBegun = true;
        if (token == null) {
            return null;
        } else if (token != JsonToken.START_OBJECT) {
            throw malformed("an action");
        }
        charsInLine = 0;
        return struct(schema, false);
    }

    /** About what the last line holds in memory. */
    long charsInLine() {
        return charsInLine;
    }

    @Override
    public void close() {
        in.close();
    }

    /** Where {@code freeForm}, a value of another type reads as absent. */
    private @Nullable Object value(DataType type, boolean freeForm) {
        JsonToken token = in.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        } else if (type instanceof StringType && token.isScalarValue()) {
            return text();
        } else if (type instanceof LongType && token == JsonToken.VALUE_NUMBER_INT) {
            return in.getLongValue();
        } else if (type instanceof IntegerType && token == JsonToken.VALUE_NUMBER_INT) {
            return in.getIntValue();
        } else if (type instanceof BooleanType && token.isBoolean()) {
            return in.getBooleanValue();
        } else if (type instanceof StructType fields && token == JsonToken.START_OBJECT) {
            return struct(fields, freeForm);
        } else if (type instanceof MapType && token == JsonToken.START_OBJECT) {
            return textMap(freeForm);
        } else if (type instanceof ArrayType && token == JsonToken.START_ARRAY) {
            return texts();
        } else if (freeForm) {
            in.skipChildren();
            return null;
        }
        throw malformed("a valid value for '" + in.currentName() + "'");
    }

    private String text() {
        try {
            return kept(in.getString());
        } catch (StreamConstraintsException e) {
            throw LogLimits.actionTooLarge();
        }
    }

    private String kept(String text) {
        charsInLine += text.length() + CHARS_PER_TEXT;
        if (charsInLine > HeapPlan.MAX_ACTION_CHARS) {
            throw LogLimits.actionTooLarge();
        }
        return text;
    }

    private @Nullable Object[] struct(StructType type, boolean freeForm) {
        @Nullable Object[] fields = new Object[type.length()];
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            in.nextToken();
            boolean provenance = name.equals("commitInfo");
            int field = type.indexOf(provenance ? LogSchema.PROVENANCE : name);
            if (field < 0) {
                in.skipChildren();
            } else {
                fields[field] = value(type.at(field).getDataType(), freeForm || provenance);
            }
        }
        return fields;
    }

    private Object textMap(boolean freeForm) {
        Map<String, @Nullable String> map = new LinkedHashMap<>();
        for (String key = in.nextName(); key != null; key = in.nextName()) {
            in.nextToken();
            map.put(kept(key), (String) value(StringType.STRING, freeForm));
        }
        return StructReader.compact(map);
    }

    private Object texts() {
        List<String> elements = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            if (!(value(StringType.STRING, false) instanceof String element)) {
                throw malformed("a list without nulls");
            }
            elements.add(element);
        }
        return List.copyOf(elements);
    }

    private MalformedLogException malformed(String expected) {
        return new MalformedLogException(
                "line " + in.currentTokenLocation().getLineNr() + " does not hold " + expected);
    }
}

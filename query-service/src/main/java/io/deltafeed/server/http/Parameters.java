package io.deltafeed.server.http;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Json;
import io.deltafeed.core.Timestamps;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A query string's parameters or a JSON body's fields. Those that nobody asks for are ignored; absent ones are null. */
public final class Parameters {
    private static final int MAX_FIELDS = 1000;
    /** Stands for an array or an object that is not empty: no field's contents are needed. */
    private static final String STRUCTURE = "[...]";

    private final Function<String, @Nullable String> values;

    Parameters(Function<String, @Nullable String> values) {
        this.values = values;
    }

    /** Builds no tree, which could take many times the body's size. */
    static Parameters ofJson(byte[] body) {
        Map<String, @Nullable String> fields = new HashMap<>();
        try (JsonParser json = Json.MAPPER.createParser(body)) {
            if (json.nextToken() == JsonToken.START_OBJECT) {
                for (String name = json.nextName();
                        name != null && fields.size() < MAX_FIELDS;
                        name = json.nextName()) {
                    fields.put(name, nextValue(json));
                }
            }
            if (json.currentToken() == null
                    || (json.currentToken() == JsonToken.END_OBJECT && json.nextToken() == null)) {
                return new Parameters(fields::get);
            }
        } catch (JacksonException e) {
            throw Refusal.invalid("The body is not valid JSON: " + e.getOriginalMessage());
        }
        throw Refusal.invalid(
                "The body must be one JSON object, such as {}, with fewer than " + MAX_FIELDS + " fields.");
    }

    private static @Nullable String nextValue(JsonParser json) {
        if (!json.nextToken().isStructStart()) {
            return json.getValueAsString();
        }
        boolean empty = true;
        while (!json.nextToken().isStructEnd()) {
            empty = false;
            json.skipChildren();
        }
        return empty ? "" : STRUCTURE;
    }

    /** Null also if it is empty. */
    public @Nullable String text(String name) {
        String value = values.apply(name);
        return value == null || value.isEmpty() ? null : value;
    }

    public @Nullable Long number(String name, long min) {
        String value = values.apply(name);
        if (value == null) {
            return null;
        }
        try {
            long number = Long.parseLong(value.strip());
            if (number >= min) {
                return number;
            }
        } catch (NumberFormatException e) {
            throw malformed(name, value, "a whole number");
        }
        throw malformed(name, value, "at least " + min);
    }

    public boolean flag(String name) {
        String value = values.apply(name);
        return value != null
                && switch (value.toLowerCase(Locale.ROOT)) {
                    case "true" -> true;
                    case "false" -> false;
                    default -> throw malformed(name, value, "true or false");
                };
    }

    public <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
        List<E> choices = List.of(type.getEnumConstants());
        return Optional.ofNullable(values.apply(name))
                .map(value -> choices.stream()
                        .filter(choice -> choice.name().equalsIgnoreCase(value))
                        .findFirst()
                        .orElseThrow(() -> malformed(
                                name,
                                value,
                                choices.stream()
                                        .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                                        .collect(joining(" or ")))));
    }

    public @Nullable Instant timestamp(String name) {
        String value = values.apply(name);
        if (value == null) {
            return null;
        }
        return Timestamps.parse(value)
                .orElseThrow(
                        () -> malformed(name, value, "a time such as " + Timestamps.EXAMPLE + " (in a URL, + is %2B)"));
    }

    private static Refusal malformed(String name, String value, String expected) {
        String shown = value.length() > 60 ? value.substring(0, 60) + "..." : value;
        return Refusal.invalid(name + " must be " + expected + ", not '" + shown + "'.");
    }
}

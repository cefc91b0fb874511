package io.deltafeed.config;

import io.deltafeed.runtime.HeapPlan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * A YAML parser that stops before the file fills the heap. An alias counts as all that it stands for, because a few levels
 * of aliases can stand for billions of values, and the settings are read by following them.
 */
final class SizeLimits implements Parser {

    /** SnakeYAML copies a word or a comment again for each kilobyte of it that it reads. */
    private static final int MAX_WORD_CHARACTERS = 1_000_000;

    private record Size(long values, long characters) {}

    /** A list or mapping that has begun, and the size of all before it. */
    private record Open(@Nullable String anchor, Size before) {}

    private final Parser events;
    private final Source source;
    private final Deque<Open> open = new ArrayDeque<>();
    private final Map<String, Size> anchored = new HashMap<>();
    private long values;
    private long characters;

    SizeLimits(String yaml, LoaderOptions options, Source source) {
        StreamReader text = new StreamReader(yaml) {
            @Override
            public int peek(int ahead) {
                if (ahead > MAX_WORD_CHARACTERS) {
                    throw source.error(
                            getLine() + 1, "a value or a comment has more than " + MAX_WORD_CHARACTERS + " characters");
                }
                return super.peek(ahead);
            }
        };
        this.events = new ParserImpl(text, options);
        this.source = source;
    }

    @Override
    public boolean checkEvent(Event.ID choice) {
        return events.checkEvent(choice);
    }

    @Override
    public Event peekEvent() {
        return events.peekEvent();
    }

    @Override
    public Event getEvent() {
        Event event = events.getEvent();
        int line = event.getStartMark().getLine() + 1;
        if (event instanceof ScalarEvent scalar) {
            Size size = new Size(1, scalar.getValue().length());
            add(size, line);
            remember(scalar.getAnchor(), size);
        } else if (event instanceof CollectionStartEvent start) {
            open.push(new Open(start.getAnchor(), new Size(values, characters)));
            anchored.remove(start.getAnchor());
            add(new Size(1, 0), line);
        } else if (event instanceof CollectionEndEvent) {
            Open ended = open.pop();
            remember(
                    ended.anchor(),
                    new Size(
                            values - ended.before().values(),
                            characters - ended.before().characters()));
        } else if (event instanceof AliasEvent alias) {
            add(sizeOf(alias, line), line);
        }
        return event;
    }

    private Size sizeOf(AliasEvent alias, int line) {
        Size size = anchored.get(alias.getAnchor());
        if (size == null && open.stream().anyMatch(outer -> alias.getAnchor().equals(outer.anchor()))) {
            throw source.error(line, "an alias stands for the list or mapping that it is in");
        }
        // SnakeYAML names an alias that has no anchor.
        return size == null ? new Size(0, 0) : size;
    }

    private void remember(@Nullable String anchor, Size size) {
        if (anchor != null) {
            anchored.put(anchor, size);
        }
    }

    private void add(Size size, int line) {
        values += size.values();
        characters += size.characters();
        if (values > HeapPlan.MAX_CONFIG_VALUES || characters > HeapPlan.MAX_CONFIG_BYTES) {
            throw source.error(
                    line,
                    "with its aliases written out, the file has more than "
                            + (values > HeapPlan.MAX_CONFIG_VALUES
                                    ? HeapPlan.MAX_CONFIG_VALUES + " keys and values"
                                    : HeapPlan.MAX_CONFIG_BYTES + " characters")
                            + ", which is the limit for this heap. Use fewer, or raise -Xmx");
        }
    }
}

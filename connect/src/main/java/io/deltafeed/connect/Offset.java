package io.deltafeed.connect;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.Start;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.UnchangedRows;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/**
 * Where a table goes on. Connect stores it as flat fields, whose names are a stored format.
 *
 * @param isTombstoneDue whether the delete that follows the position has been sent, and its tombstone has not
 * @param terms null until an event has been sent, since until then any setting may change
 */
record Offset(
        StreamPosition position,
        boolean isTombstoneDue,
        @Nullable Terms terms) {
    /** Connect gives a stored offset to whoever asks, so this field tells of a stop. It means nothing to the connector. */
    static final String STOPPED = "stopped";

    static final int FORMAT = 1;

    private static final String FROM = "from";

    private static final ObjectReader READER =
            Json.MAPPER.readerFor(Fields.class).with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /**
     * The settings that the events so far were sent under.
     *
     * @param form the table's name in its events, and what else shapes their keys and values
     * @param digest of the keys, the columns and the policy, as in a {@link RowCursor}
     */
    record Terms(String topic, String form, Feed feed, String digest) {
        static Terms of(String topic, RowOptions options) {
            EventForm form = options.form();
            String shape = "envelope=%s, timestamps=%s, nested=%s"
                    .formatted(form.envelope(), form.timestamps(), form.nested())
                    .toLowerCase(Locale.ROOT);
            return new Terms(
                    topic,
                    options.table() + ", " + shape + (form.tableInKey() ? ", tableInKey=true" : ""),
                    options.feed(),
                    options.orderDigest());
        }
    }

    /** @param complete whether all of that version has been sent */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Fields(
            int format,
            long version,
            boolean complete,
            String tableId,
            @Nullable String commit,
            @Nullable Boolean byKey,
            @Nullable Long group,
            @Nullable Long offset,
            RowPosition.@Nullable Pass pass,
            @Nullable UnchangedRows unchanged,
            @Nullable String snapshotCheckpoint,
            @Nullable String snapshotFingerprint,
            @Nullable Boolean tombstoneDue,
            @Nullable String topic,
            @Nullable String form,
            @Nullable Feed feed,
            @Nullable String digest) {}

    /** What a stored offset says: a start that an operator has set, a place that was reached, or nothing. */
    record Stored(Optional<Start> start, Optional<Offset> reached) {
        /** Fails with {@code CHECKPOINT_CORRUPT}. */
        static Stored parse(Map<String, ?> stored) {
            Map<String, ?> fields = new HashMap<>(stored);
            fields.remove(STOPPED);
            if (fields.keySet().equals(Set.of(FROM))) {
                Start start =
                        Start.parse(String.valueOf(fields.get(FROM)).strip()).orElseThrow(Offset::unreadable);
                return new Stored(Optional.of(start), Optional.empty());
            }
            return new Stored(
                    Optional.empty(), fields.isEmpty() ? Optional.empty() : Optional.of(Offset.parse(fields)));
        }

        /** As {@link #parse}, for an offset that an operator has typed, which must say where to go on. */
        static Stored parseTyped(Map<String, ?> typed) {
            Stored stored = parse(typed);
            if (stored.start().isEmpty() && stored.reached().isEmpty()) {
                throw unreadable();
            }
            return stored;
        }

        /** Waits for storage. It fails if the rows from there on would not continue those that were sent. */
        StreamPosition positionIn(DeltaTable table, RowOptions options, String topic, Supplier<Start> fallback) {
            return reached.map(offset -> offset.positionUnder(topic, options))
                    .orElseGet(() -> StreamPosition.find(table, options, start.orElseGet(fallback)));
        }
    }

    /** Each record has an offset, and Connect reads only the last few. So the fields are worked out when they are read. */
    Map<String, ?> asMap() {
        return new AbstractMap<String, Object>() {
            @Override
            public Set<Map.Entry<String, Object>> entrySet() {
                return Json.MAPPER
                        .convertValue(fields(), new TypeReference<Map<String, Object>>() {})
                        .entrySet();
            }
        };
    }

    private StreamPosition positionUnder(String topic, RowOptions options) {
        if (terms == null) {
            return position;
        }
        Terms now = Terms.of(topic, options);
        if (!terms.topic().equals(now.topic())) {
            throw ErrorCode.POSITION_UNSAFE.error(
                    "Its earlier events went to the topic " + terms.topic() + ", so " + topic + " lacks them.");
        } else if (!terms.form().equals(now.form())) {
            throw ErrorCode.POSITION_UNSAFE.error("Its earlier events have the form (" + terms.form()
                    + "), and later ones would have (" + now.form() + ").");
        }
        return new RowCursor(position, terms.feed(), terms.digest()).positionUnder(options);
    }

    private Fields fields() {
        Optional<RowPosition> place = Optional.ofNullable(position.inVersion());
        Optional<SnapshotPin> pin = Optional.ofNullable(position.snapshot());
        Optional<Terms> sent = Optional.ofNullable(terms);
        return new Fields(
                FORMAT,
                position.anchor().version(),
                place.isEmpty(),
                position.anchor().tableId(),
                position.anchor().commit(),
                place.map(RowPosition::byKey).orElse(null),
                place.map(RowPosition::group).orElse(null),
                place.map(RowPosition::offset).orElse(null),
                place.map(RowPosition::pass).orElse(null),
                place.map(RowPosition::unchanged).orElse(null),
                pin.map(SnapshotPin::checkpoint).orElse(null),
                pin.map(SnapshotPin::fingerprint).orElse(null),
                isTombstoneDue ? true : null,
                sent.map(Terms::topic).orElse(null),
                sent.map(Terms::form).orElse(null),
                sent.map(Terms::feed).orElse(null),
                sent.map(Terms::digest).orElse(null));
    }

    static void requireKnownFormat(Map<String, ?> stored) {
        if (stored.get("format") instanceof Number format && format.longValue() > FORMAT) {
            throw ErrorCode.CHECKPOINT_CORRUPT.error(
                    "Its offset has the format " + format + ", which needs a later release of deltafeed.");
        }
    }

    private static Offset parse(Map<String, ?> stored) {
        requireKnownFormat(stored);
        try {
            return of(READER.readValue(Json.MAPPER.<JsonNode>valueToTree(stored)));
        } catch (JacksonException | IllegalArgumentException e) {
            throw unreadable();
        }
    }

    private static Offset of(Fields fields) {
        RowPosition place = fields.complete()
                ? null
                : new RowPosition(
                        given(fields.byKey()),
                        given(fields.group()),
                        given(fields.offset()),
                        fields.pass(),
                        fields.unchanged());
        SnapshotPin pin = fields.snapshotFingerprint() == null || place == null
                ? null
                : new SnapshotPin(fields.version(), given(fields.snapshotCheckpoint()), fields.snapshotFingerprint());
        Offset offset = new Offset(
                new StreamPosition(new Anchor(fields.version(), given(fields.tableId()), fields.commit()), place, pin),
                Boolean.TRUE.equals(fields.tombstoneDue()),
                fields.topic() == null
                        ? null
                        : new Terms(
                                fields.topic(), given(fields.form()), given(fields.feed()), given(fields.digest())));
        // An offset that was edited by hand may have fields that contradict each other.
        if (!offset.fields().equals(fields) || offset.position().nextVersion() < 0) {
            throw unreadable();
        }
        return offset;
    }

    private static <T> T given(@Nullable T field) {
        return Optional.ofNullable(field).orElseThrow(Offset::unreadable);
    }

    private static DeltafeedException unreadable() {
        return ErrorCode.CHECKPOINT_CORRUPT.error(
                "An offset is {\"from\": VERSION}, {\"from\": \"snapshot\"}, or one that the connector has stored, unchanged.");
    }
}

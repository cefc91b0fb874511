package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import io.deltafeed.rows.pairing.ExternalSort;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A line of the topic or of the table, as the sort holds it. The table's line comes first among those of one place.
 *
 * @param offset of its record, or {@link #OF_TABLE}
 * @param digest of the line without its URLs and their expiry
 * @param locations a digest of its URLs, or 0 if they are signed, and so differ each time
 * @param text the line without its URLs, if examples are wanted
 */
record LineEntry(
        Place place,
        long offset,
        long digest,
        long locations,
        @Nullable String text) {
    static final long OF_TABLE = -1;

    /** Where a line belongs. */
    record Place(long version, long index) {
        boolean isBefore(Place other) {
            return version < other.version || (version == other.version && index < other.index);
        }

        @Override
        public String toString() {
            return "line " + index + " of version " + version;
        }
    }

    /** @param hasFixedTime false if the line's commit time may have changed since it was published */
    static LineEntry of(Place place, long offset, byte @Nullable [] line, boolean hasFixedTime, boolean keepsText) {
        JsonNode json = parse(line);
        List<@Nullable JsonNode> urls = new ArrayList<>();
        boolean isSigned = false;
        for (JsonNode member : json) {
            isSigned |= remove(member, "expirationTimestamp") != null;
            urls.add(remove(member, "url"));
            if (!hasFixedTime) {
                remove(member, "timestamp");
            }
            for (JsonNode action : member.path("deltaSingleAction")) {
                urls.add(remove(action, "path"));
                JsonNode vector = action.path("deletionVector");
                if (vector.path("storageType").asString("").equals("p")) {
                    urls.add(remove(vector, "pathOrInlineDv"));
                }
            }
        }
        String text = json.toString();
        return new LineEntry(
                place,
                offset,
                RowDigests.ofBytes(text.getBytes(UTF_8)),
                isSigned ? 0 : RowDigests.ofBytes(urls.toString().getBytes(UTF_8)),
                keepsText ? text : null);
    }

    static LineEntry unpack(ByteBuffer key, ByteBuffer value) {
        return new LineEntry(
                new Place(key.getLong() - 1, key.getLong() - 1),
                value.getLong() - 1,
                value.getLong(),
                value.getLong(),
                value.hasRemaining() ? UTF_8.decode(value).toString() : null);
    }

    /** Each number is raised by one, so that -1 sorts first. */
    void addTo(ExternalSort sort) {
        byte[] line = text == null ? new byte[0] : text.getBytes(UTF_8);
        sort.add(
                ByteBuffer.allocate(5 * Long.BYTES + line.length)
                        .putLong(place.version() + 1)
                        .putLong(place.index() + 1)
                        .putLong(offset + 1)
                        .putLong(digest)
                        .putLong(locations)
                        .put(line)
                        .array(),
                2 * Long.BYTES);
    }

    boolean matches(LineEntry ofTable) {
        return digest == ofTable.digest && (locations == 0 || locations == ofTable.locations);
    }

    private static JsonNode parse(byte @Nullable [] line) {
        try {
            return line == null ? MissingNode.getInstance() : Json.MAPPER.readTree(line);
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }

    private static @Nullable JsonNode remove(JsonNode parent, String name) {
        return parent instanceof ObjectNode object ? object.remove(name) : null;
    }
}

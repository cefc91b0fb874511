package io.deltafeed.sharing;

import io.deltafeed.actions.Action;
import io.deltafeed.core.Json;
import io.deltafeed.kernel.LogReader;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A protocol or metaData line in either format.
 *
 * @param version absent on the lines that open an answer, unless the server says it
 */
record StateLine(Action action, OptionalLong version) {
    private static final String FEED_IN_PARQUET_FORMAT = "enableChangeDataFeed";

    /** Empty for a line of another kind. */
    static Optional<StateLine> parse(JsonNode line) {
        if (line.path("protocol") instanceof ObjectNode protocol) {
            return Optional.of(of(
                    "protocol",
                    protocol,
                    protocol.has("deltaProtocol") ? protocol.path("deltaProtocol") : plainProtocol(protocol)));
        } else if (line.path("metaData") instanceof ObjectNode metadata) {
            return Optional.of(of(
                    "metaData",
                    metadata,
                    metadata.has("deltaMetadata") ? metadata.path("deltaMetadata") : plainMetadata(metadata)));
        }
        return Optional.empty();
    }

    private static StateLine of(String kind, JsonNode outer, JsonNode fields) {
        try {
            Action action = LogReader.line(Json.MAPPER.writeValueAsBytes(Map.of(kind, fields)))
                    .get(0);
            return new StateLine(action, outer.path("version").longValueOpt());
        } catch (RuntimeException e) {
            throw new MalformedAnswer("its " + kind + " line lacks a field, or has one of the wrong type");
        }
    }

    /** Parquet format leaves out deletion vectors and physical names, so the rows of such a table would be wrong. */
    private static JsonNode plainProtocol(JsonNode protocol) {
        if (protocol.path("minReaderVersion").asLong(1) > 1) {
            throw new MalformedAnswer("it is in parquet format, which cannot carry this table's reader features");
        }
        return protocol;
    }

    private static JsonNode plainMetadata(ObjectNode metadata) {
        if (metadata.path("configuration") instanceof ObjectNode settings && settings.has(FEED_IN_PARQUET_FORMAT)) {
            settings.set("delta." + FEED_IN_PARQUET_FORMAT, settings.remove(FEED_IN_PARQUET_FORMAT));
        }
        return metadata;
    }
}

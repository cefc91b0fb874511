package io.deltafeed.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.kernel.LogReader;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A file's line in either format, taken apart into its URLs and an action of the log that holds no URL.
 *
 * @param action as a line of a commit, without statistics
 * @param variant tells two actions on one file apart by their deletion vectors
 * @param lacksPartitionValues true for a remove that does not give them, as a log may not
 */
record FileLine(
        Kind kind,
        long version,
        OptionalLong timestampMillis,
        Link data,
        Optional<Link> vector,
        String action,
        String variant,
        boolean lacksPartitionValues) {
    private static final Pattern PLAIN_ID = Pattern.compile("[\\w-]{1,128}");

    enum Kind {
        ADD(0, "add", "add"),
        REMOVE(1, "remove", "remove"),
        CDC(2, "cdc", "cdf");

        /** Positions and digests rest on these numbers. */
        final int number;

        private final String inLog;
        private final String inParquetFormat;

        Kind(int number, String inLog, String inParquetFormat) {
            this.number = number;
            this.inLog = inLog;
            this.inParquetFormat = inParquetFormat;
        }
    }

    /** @param name the file's id, in a form that may stand in a message */
    record Link(String name, Secret url) {}

    /**
     * Empty for a line that changes no row.
     *
     * @param snapshotVersion the version of every file in a snapshot
     */
    static Optional<FileLine> parse(JsonNode line, Query query, long snapshotVersion) {
        boolean isDelta = line.path("file").has("deltaSingleAction");
        JsonNode actions = isDelta ? line.path("file").path("deltaSingleAction") : line;
        for (Kind kind : Kind.values()) {
            boolean isLive = query == Query.SNAPSHOT && kind == Kind.ADD;
            String wrapper = isDelta ? kind.inLog : isLive ? "file" : kind.inParquetFormat;
            if (actions.path(wrapper) instanceof ObjectNode fields && (isLive || query != Query.SNAPSHOT)) {
                JsonNode outer = isDelta ? line.path("file") : fields;
                boolean changesRows = isLive
                        || (kind == Kind.CDC
                                ? query == Query.CHANGES
                                : fields.path("dataChange").booleanValue(true));
                long version = isLive ? snapshotVersion : required(outer, "version");
                return changesRows ? Optional.of(of(kind, query, version, outer, fields)) : Optional.empty();
            }
        }
        throw new MalformedAnswer("it has a line that the protocol does not allow there");
    }

    /** Decodes an {@link #action}. */
    static FileAction decode(byte[] action) {
        return (FileAction) LogReader.line(action).get(0);
    }

    private static FileLine of(Kind kind, Query query, long version, JsonNode outer, ObjectNode fields) {
        Link data = new Link(nameOf(text(outer, "id")), new Secret(text(fields, fields.has("url") ? "url" : "path")));
        JsonNode partitionValues = fields.path("partitionValues");
        ObjectNode action = Json.MAPPER
                .createObjectNode()
                .put("path", query.pathOf(version, data.name()))
                .put("size", fields.path("size").longValue(0))
                .put("dataChange", kind != Kind.CDC)
                .set("partitionValues", partitionValues.isObject() ? partitionValues : Json.MAPPER.createObjectNode());
        Optional.ofNullable(fields.get("baseRowId")).ifPresent(id -> action.set("baseRowId", id));
        Optional<Link> vector = Optional.empty();
        String variant = "";
        if (fields.path("deletionVector") instanceof ObjectNode descriptor) {
            boolean isInline = descriptor.path("storageType").stringValue("").equals("i");
            variant = Stream.of("offset", "sizeInBytes", "cardinality", isInline ? "pathOrInlineDv" : "storageType")
                    .map(field -> descriptor.path(field).asString(""))
                    .collect(joining(" "));
            if (!isInline) {
                String id = outer.path("deletionVectorFileId").stringValue(data.name() + " " + variant);
                vector = Optional.of(new Link("vector-" + nameOf(id), new Secret(text(descriptor, "pathOrInlineDv"))));
                descriptor
                        .put("storageType", "p")
                        .put(
                                "pathOrInlineDv",
                                query.pathOf(version, vector.get().name()));
            }
            action.set("deletionVector", descriptor);
        }
        String json = Json.MAPPER.writeValueAsString(Map.of(kind.inLog, action));
        try {
            decode(json.getBytes(UTF_8));
        } catch (RuntimeException e) {
            throw new MalformedAnswer("a file's line has a field of the wrong type");
        }
        boolean isUntimed = query == Query.SNAPSHOT && !outer.hasNonNull("timestamp");
        return new FileLine(
                kind,
                version,
                isUntimed ? OptionalLong.empty() : OptionalLong.of(required(outer, "timestamp")),
                data,
                vector,
                json,
                variant,
                kind == Kind.REMOVE && lacksPartitionValues(fields));
    }

    /** Spark leaves out a value that is null, while writers that know none give an empty map and say so. */
    private static boolean lacksPartitionValues(JsonNode remove) {
        JsonNode values = remove.path("partitionValues");
        return !values.isObject()
                || (values.isEmpty() && !remove.path("extendedFileMetadata").booleanValue(true));
    }

    /** A server could use any text as an id, even the signed URL. */
    private static String nameOf(String id) {
        return PLAIN_ID.matcher(id).matches() ? id : DigestUtils.sha256Hex(id);
    }

    private static String text(JsonNode fields, String name) {
        String text = fields.path(name).stringValue("");
        if (text.isEmpty()) {
            throw new MalformedAnswer("a file's line has no " + name);
        }
        return text;
    }

    private static long required(JsonNode fields, String name) {
        return fields.path(name).longValueOpt().orElseThrow(() -> new MalformedAnswer("a file's line has no " + name));
    }
}

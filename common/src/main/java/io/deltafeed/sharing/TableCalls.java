package io.deltafeed.sharing;

import static io.deltafeed.remote.UrlText.encode;
import static java.util.stream.Collectors.joining;

import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.remote.StreamedReply;
import io.deltafeed.sharing.SharingServer.Call;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The protocol's requests for one table. Each that needs history fails with {@code HISTORY_LOST} if the server refuses it.
 * The message of that failure goes on a sentence that the caller begins. Thread-safe.
 */
final class TableCalls {
    static final String CAPABILITIES = "delta-sharing-capabilities";
    private static final String ID_HEADER = "fileidhash";
    private static final String ID_SCHEME = "delta";

    /** Delta format alone is offered, since it has more of a table's settings. A server that lacks it sends parquet format. */
    static final Map<String, String> HEADERS = Map.of(
            CAPABILITIES,
            "responseformat=delta;readerfeatures="
                    + String.join(",", ReaderFeatures.known()).toLowerCase(Locale.ROOT)
                    + ";includeendstreamaction=true",
            ID_HEADER,
            ID_SCHEME);

    /** How a request that waits for a version has ended. */
    enum Waited {
        IN_VAIN,
        ANSWERED,
        REFUSED
    }

    /** The latest version, with its state. */
    record Latest(long version, TableState state) {}

    private final SharingServer server;
    private final String path;

    TableCalls(SharingServer server, TableName name) {
        this.server = server;
        this.path = "/shares/" + encode(name.share()) + "/schemas/" + encode(name.schema()) + "/tables/"
                + encode(name.table());
    }

    static OptionalLong versionIn(StreamedReply reply) {
        return reply.header("Delta-Table-Version").filter(text -> text.matches("\\d{1,18}")).stream()
                .mapToLong(Long::parseLong)
                .findFirst();
    }

    static void requireIdScheme(StreamedReply reply) {
        if (!reply.header(ID_HEADER).orElse(ID_SCHEME).equalsIgnoreCase(ID_SCHEME)) {
            throw new MalformedAnswer("its file ids are of another kind than was asked for");
        }
    }

    SharingServer server() {
        return server;
    }

    long latestVersion() {
        return server.ask(Call.get(path + "/version"), TableCalls::requireVersion);
    }

    long firstVersionAtOrAfter(Instant time) {
        Call call = Call.get(path + "/version?startingTimestamp=" + encode(time.toString()));
        return server.ask(call.refusedAs(ErrorCode.HISTORY_LOST), TableCalls::requireVersion);
    }

    Latest latestState() {
        return server.ask(
                Call.get(path + "/metadata"),
                reply -> new Latest(
                        requireVersion(reply), AnswerReader.readState(new JsonStream(reply.body()), Long.MAX_VALUE)));
    }

    /** It asks as for changes, since older servers ignore a version on {@code /metadata}. */
    TableState stateAt(long version) {
        Call call =
                Call.post(path + "/query", Map.of("startingVersion", version, "endingVersion", version, "maxFiles", 1));
        return server.ask(
                call.refusedAs(ErrorCode.HISTORY_LOST),
                reply -> AnswerReader.readState(new JsonStream(reply.body()), version));
    }

    /** No page size is asked for, as Spark asks for none, but the pages that a server makes are followed. */
    Answer files(Query query, long firstVersion, long lastVersion) {
        Map<String, Object> range = Map.of(
                "startingVersion", firstVersion, "endingVersion", lastVersion, "includeHistoricalProtocol", true);
        Answer answer = allPages(
                query, firstVersion, lastVersion, query == Query.SNAPSHOT ? Map.of("version", firstVersion) : range);
        if (query == Query.SNAPSHOT && answer.tableVersion() != firstVersion) {
            throw ErrorCode.HISTORY_LOST.error("The share's server answers with another version.");
        }
        return answer;
    }

    /** The snapshot of whichever version is the latest, with its files under the given version. It needs no history. */
    Answer latestSnapshot(long asVersion) {
        return allPages(Query.SNAPSHOT, asVersion, asVersion, Map.of());
    }

    /** The time on the first line of a snapshot. It is empty for a table without files. */
    OptionalLong snapshotMillis(long version) {
        Call call = Call.post(path + "/query", Map.of("version", version, "limitHint", 1));
        return server.ask(call.refusedAs(ErrorCode.HISTORY_LOST), reply -> {
            JsonStream lines = new JsonStream(reply.body());
            AnswerReader.readState(lines, Long.MAX_VALUE);
            JsonNode first = lines.next();
            return first == null
                    ? OptionalLong.empty()
                    : first.path("file").path("timestamp").longValueOpt();
        });
    }

    /** Asks a deltafeed server to hold the request until that version is committed. */
    Waited await(long version, Duration time) {
        Call call = Call.get(path + "/changes?startingVersion=" + version + "&endingVersion=" + version
                + "&maxFiles=1&waitSeconds=" + time.toSeconds());
        try {
            return server.ask(call, reply -> reply.status() == 204 ? Waited.IN_VAIN : Waited.ANSWERED);
        } catch (DeltafeedException e) {
            // Whoever reads the table meets this failure too, if it is one of the table.
            return Waited.REFUSED;
        }
    }

    private Answer allPages(Query query, long firstVersion, long lastVersion, Map<String, Object> parameters) {
        // Another attempt at the first page starts anew, since "latest" may be another version by then.
        AnswerReader reader = server.ask(
                call(query, parameters, Optional.empty()),
                reply -> new AnswerReader(query, firstVersion, lastVersion).readPage(reply));
        while (reader.paging().hasNext()) {
            server.ask(call(query, parameters, reader.paging().token()), reader::readPage);
        }
        return reader.finish();
    }

    private Call call(Query query, Map<String, Object> parameters, Optional<String> pageToken) {
        Map<String, Object> all = new TreeMap<>(parameters);
        pageToken.ifPresent(token -> all.put("pageToken", token));
        Call call = query == Query.CHANGES
                ? Call.get(all.entrySet().stream()
                        .map(entry -> "&" + entry.getKey() + "="
                                + encode(entry.getValue().toString()))
                        .collect(joining("", path + "/changes?includeHistoricalMetadata=true", "")))
                : Call.post(path + "/query", all);
        // A later page is refused when its token has expired, which says nothing of the table's history.
        return pageToken.isPresent()
                ? call.refusedAs(ErrorCode.SHARE_UNAVAILABLE)
                : parameters.isEmpty() ? call : call.refusedAs(ErrorCode.HISTORY_LOST);
    }

    private static long requireVersion(StreamedReply reply) {
        return versionIn(reply).orElseThrow(() -> new MalformedAnswer("it has no Delta-Table-Version header"));
    }
}

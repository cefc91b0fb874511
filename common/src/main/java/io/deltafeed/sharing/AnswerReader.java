package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.actions.Action;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.remote.Reach;
import io.deltafeed.remote.StreamedReply;
import io.deltafeed.runtime.HeapPlan;
import java.io.EOFException;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the pages of one answer. It accepts only an answer that shows that it is whole. */
final class AnswerReader {
    private static final long MAX_BYTES = 8L << 30;
    private static final long MAX_STATE_CHARS = 4L * HeapPlan.MAX_ACTION_CHARS;

    private final Query query;
    private final long firstVersion;
    private final long lastVersion;
    private final Paging paging = new Paging();
    private final LineStore store = new LineStore();
    private final Map<Long, FileList.Builder> files = new HashMap<>();
    private final Map<Long, Protocol> protocols = new HashMap<>();
    private final Map<Long, Metadata> metadata = new HashMap<>();
    private @Nullable TableState state;
    private long tableVersion;
    private Reach reach = Reach.LINK_LOCAL;
    private long fileCount;
    private long stateChars;
    private long earlierBytes;

    AnswerReader(Query query, long firstVersion, long lastVersion) {
        this.query = query;
        this.firstVersion = firstVersion;
        this.lastVersion = lastVersion;
        LongStream.rangeClosed(firstVersion, lastVersion)
                .forEach(version -> files.put(version, new FileList.Builder(store)));
    }

    /** Reads the two lines that open every answer. */
    static TableState readState(JsonStream lines, long version) throws IOException {
        if (stateLine(lines).action() instanceof Protocol protocol) {
            StateLine second = stateLine(lines);
            if (second.version().orElse(version) > version) {
                throw new MalformedAnswer("it gives the metadata of a later version than was asked for");
            } else if (second.action() instanceof Metadata metadata) {
                return new TableState(protocol, metadata);
            }
        }
        throw notOpened();
    }

    Paging paging() {
        return paging;
    }

    /** After an {@code IOException}, a page other than the first may be read again. */
    AnswerReader readPage(StreamedReply reply) throws IOException {
        boolean promisesEnd = reply.header(TableCalls.CAPABILITIES)
                .orElse("")
                .toLowerCase(Locale.ROOT)
                .matches(".*includeendstreamaction *= *true.*");
        TableCalls.requireIdScheme(reply);
        reach = Collections.min(List.of(reach, reply.reach()));
        JsonStream lines = new JsonStream(reply.body());
        open(reply, readState(lines, state == null && query != Query.SNAPSHOT ? firstVersion : Long.MAX_VALUE));
        long filesBefore = fileCount;
        JsonNode end = null;
        for (JsonNode line = lines.next(); line != null; line = lines.next()) {
            if (end != null) {
                throw new MalformedAnswer("it goes on after its endStreamAction");
            }
            end = endOf(line);
            if (end == null) {
                take(line, earlierBytes + lines.bytesRead());
            }
        }
        if (end == null && promisesEnd) {
            throw new EOFException("The answer ends before its endStreamAction.");
        } else if (end == null && !reply.showsCuts()) {
            throw new MalformedAnswer(
                    "it has no length, no chunks and no endStreamAction, so a part of it could pass for the whole");
        }
        earlierBytes += lines.bytesRead();
        paging.advance(end == null ? "" : end.path("nextPageToken").stringValue(""), fileCount == filesBefore);
        return this;
    }

    Answer finish() {
        store.seal();
        Map<Long, FileList> lists = new HashMap<>();
        files.forEach((version, builder) -> lists.put(version, builder.build()));
        return new Answer(tableVersion, requireNonNull(state), protocols, metadata, lists, reach);
    }

    private void open(StreamedReply reply, TableState opening) {
        if (state == null) {
            state = opening;
            tableVersion = TableCalls.versionIn(reply).orElse(-1);
        } else if (Stream.concat(Stream.of(state.metadata()), metadata.values().stream())
                .noneMatch(known -> known.id().equals(opening.metadata().id()))) {
            throw ErrorCode.TABLE_REPLACED.error(
                    "The table has been replaced: its id has changed between two pages of the share's answer.");
        }
    }

    /** A server may take the end of a range as a hint, so the lines of later versions are dropped. */
    private void take(JsonNode line, long bytes) {
        StateLine change = StateLine.parse(line).orElse(null);
        if (change != null) {
            long version = change.version()
                    .orElseThrow(() -> new MalformedAnswer("a later protocol or metaData line has no version"));
            if (version > firstVersion && version <= lastVersion) {
                take(change.action(), version);
                stateChars += line.toString().length();
            }
        } else {
            FileLine.parse(line, query, firstVersion)
                    .filter(file -> file.version() <= lastVersion)
                    .ifPresent(this::take);
        }
        if (fileCount > HeapPlan.MAX_SHARED_FILES || stateChars > MAX_STATE_CHARS) {
            throw ErrorCode.LIMIT_EXCEEDED.error(String.format(
                    Locale.ROOT,
                    "The share's answer has more than %,d files, or more than %,d characters of metadata, which are the limits for this heap. Raise -Xmx.",
                    HeapPlan.MAX_SHARED_FILES,
                    MAX_STATE_CHARS));
        } else if (bytes > MAX_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.error(
                    "The share's answer has more than " + (MAX_BYTES >> 30) + " GiB, which is the limit.");
        }
    }

    private void take(Action change, long version) {
        if (change instanceof Protocol protocol) {
            protocols.put(version, protocol);
        } else {
            metadata.put(version, (Metadata) change);
        }
    }

    private void take(FileLine file) {
        FileList.Builder ofVersion = files.get(file.version());
        if (ofVersion == null) {
            throw new MalformedAnswer("it has a file of an earlier version than was asked for");
        }
        ofVersion.add(file);
        fileCount++;
    }

    /** Null for any other line than an {@code endStreamAction}. One with an error has the status 200 around it. */
    private static @Nullable JsonNode endOf(JsonNode line) throws ErrorAnswer {
        JsonNode end = line.get("endStreamAction");
        if (end != null && end.hasNonNull("errorMessage")) {
            throw new ErrorAnswer(
                    end.path("httpStatusErrorCode").intValue(500),
                    "",
                    end.path("errorMessage").stringValue(""));
        }
        return end;
    }

    private static StateLine stateLine(JsonStream lines) throws IOException {
        JsonNode line = lines.next();
        if (line == null) {
            throw new EOFException("The answer ends before its metadata.");
        }
        return (endOf(line) == null ? StateLine.parse(line) : Optional.<StateLine>empty())
                .orElseThrow(AnswerReader::notOpened);
    }

    private static MalformedAnswer notOpened() {
        return new MalformedAnswer("it does not begin with a protocol line and a metaData line");
    }
}

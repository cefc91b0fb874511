package io.deltafeed.publisher.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.log.LogHead;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** The headers of a checkpoint's record. Each only saves time, so a record without them is just as good. */
public final class CheckpointHeaders {
    /** A move wrote the checkpoint. An idle owner would not notice being fenced, so it watches for this. */
    private static final String MOVED = "deltafeed.moved";

    /** The table has had no recent commit, so its rows let those of other tables go first. */
    private static final String ROUTINE = "deltafeed.routine";

    /** The stamp of the commit at which both the checkpoint and the log ended. */
    private static final String HEAD = "deltafeed.head";

    private CheckpointHeaders() {}

    static Headers of(LineBatch batch) {
        Headers headers = new RecordHeaders();
        LogHead head = batch.head();
        if (batch.isRoutine()) {
            headers.add(LineHeaders.header(ROUTINE, "true"));
        }
        if (head != null
                && head.version() == batch.checkpoint().completeVersion()
                && batch.checkpoint().position() == null) {
            head.stamp().ifPresent(stamp -> headers.add(LineHeaders.header(HEAD, stamp)));
        }
        return headers;
    }

    static Headers ofMove() {
        return new RecordHeaders().add(LineHeaders.header(MOVED, "true"));
    }

    static boolean isMove(Headers headers) {
        return headers.lastHeader(MOVED) != null;
    }

    public static boolean isRoutine(Headers headers) {
        return headers.lastHeader(ROUTINE) != null;
    }

    /** See {@link LogHead#stamp}. */
    static Optional<String> headStamp(Headers headers) {
        return Optional.ofNullable(headers.lastHeader(HEAD)).map(Header::value).map(value -> new String(value, UTF_8));
    }
}

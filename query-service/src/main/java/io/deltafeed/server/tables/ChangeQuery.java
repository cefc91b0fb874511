package io.deltafeed.server.tables;

import io.deltafeed.changes.Capabilities;
import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.ChangePlan;
import io.deltafeed.changes.ChangeRange;
import io.deltafeed.changes.DataChangesRequest;
import io.deltafeed.changes.LinePosition;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.core.Json;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Either change query. Its first page pins the range and the format, so later commits do not alter later pages. */
record ChangeQuery(SharedHistory history, String tokenScope, Supplier<ChangeRange> firstPage)
        implements FileQuery<ChangeQuery.Bookmark> {

    record Bookmark(ChangePlan plan, LinePosition position) {}

    static ChangeQuery changeFeed(SharedHistory history, ChangeFeedRequest request, Capabilities client) {

        return new ChangeQuery(
                history,
                "changes " + Json.MAPPER.writeValueAsString(request),
                () -> history.changeFeed(request, client));
    }

    static ChangeQuery dataChanges(SharedHistory history, DataChangesRequest request, Capabilities client) {

        return new ChangeQuery(
                history,
                "files " + Json.MAPPER.writeValueAsString(request),
                () -> history.dataChanges(request, client));
    }

    @Override
    public Class<Bookmark> bookmarkType() {
        return Bookmark.class;
    }

    @Override
    public Answer<Bookmark> answer(@Nullable Bookmark from, long maxFiles) {
        ChangeRange range = from == null ? firstPage.get() : history.resume(from.plan(), from.position(), maxFiles);
        ChangePlan plan = range.plan();
        return new Answer<>(
                plan.startVersion(),
                plan.endVersion(),
                plan.selection().format(),
                range.head(),
                () -> range.lines()
                        .map(placed -> new Answer.Entry<>(placed.line(), new Bookmark(plan, placed.position()))),
                range.longestLineChars(),
                null);
    }
}

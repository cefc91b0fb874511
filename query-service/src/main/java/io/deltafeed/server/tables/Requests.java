package io.deltafeed.server.tables;

import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.DataChangesRequest;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Bound;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.server.hints.Hints;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.http.Refusal;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Makes typed requests from parameters, and refuses the combinations that have no meaning. */
final class Requests {
    private Requests() {}

    static ChangeFeedRequest changeFeed(Parameters query) {
        return new ChangeFeedRequest(
                start(query).orElseThrow(() -> Refusal.invalid("Give a startingVersion or a startingTimestamp.")),
                end(query),
                query.flag("includeHistoricalMetadata"),
                query.flag("includeHistoricalProtocol"));
    }

    static RowsRequest rows(Parameters query) {
        Optional<Bound> start = start(query);
        Optional<RowCursor> cursor = Optional.ofNullable(query.text("cursor")).map(RowCursor::parse);
        if (Collections.frequency(List.of(start.isPresent(), cursor.isPresent(), query.flag("snapshot")), true) != 1) {
            throw Refusal.invalid("Give one of startingVersion, startingTimestamp, cursor and snapshot=true.");
        }
        return new RowsRequest(
                start.or(() ->
                        cursor.map(given -> new Bound.Version(given.position().nextVersion()))),
                end(query),
                query.choice("envelope", EventForm.Envelope.class).orElse(EventForm.Envelope.DEBEZIUM),
                query.choice("feed", Feed.class).or(() -> cursor.map(RowCursor::feed)),
                cursor);
    }

    /** Empty for a snapshot query. */
    static Optional<DataChangesRequest> dataChanges(Parameters body) {
        Optional<Bound.Version> start = version(body, "startingVersion");
        Optional<Bound.Version> end = version(body, "endingVersion");
        if (start.isEmpty() && end.isPresent()) {
            throw Refusal.invalid("endingVersion needs a startingVersion.");
        } else if (start.isPresent() && moment(body).isPresent()) {
            throw Refusal.invalid("Give only one of version, timestamp and startingVersion.");
        } else if (start.isPresent() && refreshes(body)) {
            throw noRefresh("startingVersion");
        }
        return start.map(first -> new DataChangesRequest(first, end, body.flag("includeHistoricalProtocol")));
    }

    static SnapshotRequest snapshot(Parameters body) {
        Optional<Bound> moment = moment(body);
        if (moment.isPresent() && refreshes(body)) {
            throw noRefresh("version or timestamp");
        }
        Long limit = body.number("limitHint", 0);
        // SQL hints are not evaluated, so with them there is no telling how many rows match.
        Hints hints = new Hints(body.text("jsonPredicateHints"), body.text("predicateHints") == null ? limit : null);
        return new SnapshotRequest(
                moment, hints, body.flag("includeRefreshToken"), Optional.ofNullable(body.text("refreshToken")));
    }

    /** Empty for the latest version. */
    static Optional<Bound> moment(Parameters parameters) {
        if (version(parameters, "version").isPresent() && parameters.timestamp("timestamp") != null) {
            throw Refusal.invalid("Give only one of version and timestamp.");
        }
        return versionElseTime(parameters, "version", "timestamp");
    }

    static Optional<Bound> time(Parameters parameters, String name) {
        return Optional.ofNullable(parameters.timestamp(name)).map(Bound.Time::new);
    }

    private static Optional<Bound> start(Parameters query) {
        return versionElseTime(query, "startingVersion", "startingTimestamp");
    }

    private static Optional<Bound> end(Parameters query) {
        return versionElseTime(query, "endingVersion", "endingTimestamp");
    }

    private static Optional<Bound> versionElseTime(Parameters parameters, String versionName, String timeName) {
        Optional<Bound> time = time(parameters, timeName);
        return version(parameters, versionName).map(Bound.class::cast).or(() -> time);
    }

    private static Optional<Bound.Version> version(Parameters parameters, String name) {
        return Optional.ofNullable(parameters.number(name, 0)).map(Bound.Version::new);
    }

    private static boolean refreshes(Parameters body) {
        return body.flag("includeRefreshToken") || body.text("refreshToken") != null;
    }

    private static Refusal noRefresh(String others) {
        return Refusal.invalid("includeRefreshToken and refreshToken are for the latest snapshot, and cannot go with "
                + others + ". Repeat such a query to get new URLs.");
    }
}

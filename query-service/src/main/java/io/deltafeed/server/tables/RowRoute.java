package io.deltafeed.server.tables;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.StartPoint;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Parking;
import io.deltafeed.server.access.Caller;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.Permission;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.limits.LongPolls;
import io.deltafeed.server.limits.RequestMemory;
import io.deltafeed.server.limits.Slots;
import io.deltafeed.server.limits.SpillBudget;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** A table's changed rows, or all of them, as events. It is the one route that applies a whole policy. */
@Controller
@RequestMapping(TableRoutes.PATH)
public final class RowRoute implements AutoCloseable {

    private static final int STREAMS_PER_PARKING_PLACE = 4;

    /** It is signed with each page token, so that a release which counts events in another order refuses the token. */
    private static final String TOKEN_FORMAT = "rows, deletes first";

    private record Place(
            DeltaTable table, String scope, DuplicateKeys duplicateKeys, UnchangedRows unchanged, RowRange rest) {
        Place at(StreamPosition reached) {
            return new Place(table, scope, duplicateKeys, unchanged, rest.from(reached));
        }
    }

    /** How far a response got, and whether its range may have more events. */
    private record Reached(StreamPosition position, boolean hasMore) {}

    private final Supplier<Catalog> current;
    private final Admission admission;
    private final SpillBudget spills;
    private final Parking<Place, EventCursor> parked;

    public RowRoute(
            Supplier<Catalog> current, Slots responses, LongPolls longPolls, RequestMemory memory, SpillBudget spills) {
        int streams = HeapPlan.ROW_STREAMS_PER_RECIPIENT;
        this.current = current;
        this.admission = new Admission(longPolls, memory, List.of(new Slots(streams), responses));
        this.spills = spills;
        this.parked =
                new Parking<>(streams / STREAMS_PER_PARKING_PLACE, SnapshotCursors.PARKED_FOR, EventCursor::close);
    }

    @GetMapping("/rows")
    void rows(Caller caller, SharedTable table, Exchange exchange) throws IOException {
        table.requireRows();
        RowsRequest request = Requests.rows(exchange.query());
        try {
            answer(caller, table, request, exchange);
        } catch (DeltafeedException failure) {
            throw withRemedy(failure, request);
        }
    }

    private void answer(Caller caller, SharedTable table, RowsRequest request, Exchange exchange) throws IOException {
        RowOptions options = options(caller, table, request, exchange.query());
        long maxRows = requireNonNullElse(exchange.query().number("maxRows", 1), Long.MAX_VALUE);
        // The route is called again after a wait, so this also notices what has changed meanwhile.
        request.cursor().ifPresent(cursor -> RowRange.requireValid(cursor, table, options));
        Bound start = request.start().orElse(null);
        Admission.Outcome outcome = Admission.Outcome.ADMITTED;
        if (start == null) {
            admission.admit(caller, exchange);
        } else {
            // Without shared history, a wait must be refused too.
            var unused = table.history();
            outcome = admission.admit(caller, table, start, request.end(), exchange);
        }
        if (outcome == Admission.Outcome.ADMITTED) {
            sendPage(caller, table, request, options, maxRows, exchange);
        } else if (outcome == Admission.Outcome.NOTHING_YET && start instanceof Bound.Version awaited) {
            long latest = awaited.version() - 1;
            RowCursor cursor = RowCursor.at(
                    RowRange.start(table, request, new StartPoint(awaited.version(), false, false, latest)), options);
            respond(caller, table, latest, exchange).endRange(cursor);
        }
    }

    /** {@code duplicateKeys} and {@code unchanged} are no part of the request, so that they may change at any page. */
    private RowOptions options(Caller caller, SharedTable table, RowsRequest request, Parameters query) {
        RowOptions own = table.config().rowOptions();
        UnchangedRows unchanged = query.choice("unchanged", UnchangedRows.class).orElse(own.unchanged());
        if (unchanged == UnchangedRows.SKIP && own.keys().isEmpty()) {
            throw Refusal.invalid("unchanged=skip needs keys, and the table has none. Ask the provider to name them.");
        }
        return own.withEnvelope(request.envelope())
                .withUnchanged(unchanged)
                .withSpill(spills.charge(own.spill(), caller.name()))
                .withFeed(request.feed().orElse(own.feed()))
                .withDuplicateKeys(
                        query.choice("duplicateKeys", DuplicateKeys.class).orElse(own.duplicateKeys()));
    }

    private static DeltafeedException withRemedy(DeltafeedException failure, RowsRequest request) {
        String again = "Empty your copy, and start again with snapshot=true.";
        return failure.withRemedy(
                switch (failure.code()) {
                    case DUPLICATE_KEY ->
                        "Ask the provider for keys that are unique, or add duplicateKeys=allow to get every row.";
                    case TABLE_REPLACED, POSITION_UNSAFE -> again;
                    case HISTORY_LOST, FILE_MISSING -> request.cursor().isPresent() ? again : "";
                    default -> "";
                });
    }

    private void sendPage(
            Caller caller, SharedTable table, RowsRequest request, RowOptions options, long maxRows, Exchange exchange)
            throws IOException {
        Catalog catalog = caller.catalog();
        String scope = String.join(
                "\n", table.tokenScope(), TOKEN_FORMAT, options.orderDigest(), Json.MAPPER.writeValueAsString(request));
        String token = exchange.query().text(Pages.PAGE_TOKEN);
        RowRange range = token == null
                ? RowRange.of(table, request, options)
                : catalog.tokens().open(Pages.PAGE_TOKEN, scope, token, RowRange.class);
        admission
                .memory()
                .allowanceOf(exchange, caller.name())
                .addCommits(range.lastVersion() - range.position().nextVersion());
        if (token != null) {
            range.position().anchor().requireIn(table.log());
        } else if (range.firstVersion() <= range.lastVersion()) {
            range.check(table.log(), options);
        }
        long version = Math.min(range.firstVersion(), range.lastVersion());
        exchange.audit().versions(version, range.lastVersion());
        RowResponse response = respond(caller, table, version, exchange);
        if (exchange.isHead()) {
            return;
        }
        Supplier<RowStream> open = () -> request.cursor().isPresent()
                ? RowStream.openForCopy(table.log(), options, range.position(), range.lastVersion())
                : RowStream.open(table.log(), options, range.position(), range.lastVersion());
        Reached next = write(
                new Place(table.log(), scope, options.duplicateKeys(), options.unchanged(), range),
                open,
                maxRows,
                response);
        RowCursor cursor = RowCursor.at(next.position(), options);
        if (!next.hasMore()) {
            response.endRange(cursor);
        } else {
            Duration lifetime = catalog.config().server().queries().pageTokenLifetime();
            response.endPage(
                    catalog.tokens().issue(Pages.PAGE_TOKEN, scope, range.from(next.position()), lifetime), cursor);
        }
    }

    private RowResponse respond(Caller caller, SharedTable table, long version, Exchange exchange) throws IOException {
        return new RowResponse(
                exchange, version, new Permission(current, caller, table, SharedTable::requireRows, exchange));
    }

    /** The stream stays open for the next page, since it may have sorted for long. */
    private Reached write(Place place, Supplier<RowStream> open, long maxRows, RowResponse response)
            throws IOException {
        RowRange range = place.rest();
        EventCursor events =
                requireNonNullElseGet(parked.take(place), () -> new EventCursor(open.get(), range.position()));
        boolean isParked = false;
        try {
            boolean hasMore = response.write(events, maxRows);
            StreamPosition reached = events.position();
            if (events.isReady()) {
                isParked = true;
                parked.park(place.at(reached), events);
            }
            return new Reached(reached, hasMore);
        } finally {
            if (!isParked) {
                events.close();
            }
        }
    }

    @Override
    public void close() {
        parked.close();
    }
}

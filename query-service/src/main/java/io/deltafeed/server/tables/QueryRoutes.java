package io.deltafeed.server.tables;

import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.DataChangesRequest;
import io.deltafeed.log.Bound;
import io.deltafeed.server.access.Caller;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.Permission;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.limits.LongPolls;
import io.deltafeed.server.limits.RequestMemory;
import io.deltafeed.server.limits.Slots;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** The routes that list a table's files. Their answers may be of any size, so each takes a slot. */
@Controller
@RequestMapping(TableRoutes.PATH)
public final class QueryRoutes {

    private final Supplier<Catalog> current;
    private final Admission admission;
    private final RequestMemory memory;

    private final SnapshotCursors cursors;

    public QueryRoutes(
            Supplier<Catalog> current,
            Slots slots,
            RequestMemory memory,
            LongPolls longPolls,
            SnapshotCursors cursors) {
        this.current = current;
        this.admission = new Admission(longPolls, memory, List.of(slots));
        this.memory = memory;

        this.cursors = cursors;
    }

    @PostMapping("/query")
    void query(Caller caller, SharedTable table, Exchange exchange) throws IOException {
        table.requireUrls();
        ClientHeaders client = ClientHeaders.of(exchange);
        admission.admit(caller, exchange);
        RequestMemory.Allowance reserved = memory.allowanceOf(exchange, caller.name());
        Parameters body = exchange.body(reserved::addText);
        Optional<DataChangesRequest> changes = Requests.dataChanges(body);
        FileQuery<?> query = changes.isPresent()
                ? ChangeQuery.dataChanges(
                        table.history().beforeListing(reserved::addCommits), changes.get(), client.capabilities())
                : new SnapshotQuery(
                        caller.catalog(),
                        table,
                        Requests.snapshot(body),
                        client.capabilities(),
                        cursors,
                        reserved::addSnapshot);
        pages(caller, table, client, exchange, reserved).send(query, body);
    }

    @GetMapping("/changes")
    void changes(Caller caller, SharedTable table, Exchange exchange) throws IOException {
        table.requireUrls();
        ClientHeaders client = ClientHeaders.of(exchange);
        ChangeFeedRequest request = Requests.changeFeed(exchange.query());
        RequestMemory.Allowance reserved = memory.allowanceOf(exchange, caller.name());
        ChangeQuery query = ChangeQuery.changeFeed(
                table.history().beforeListing(reserved::addCommits), request, client.capabilities());
        Admission.Outcome outcome = admission.admit(caller, table, request.start(), request.end(), exchange);
        if (outcome == Admission.Outcome.ADMITTED) {
            pages(caller, table, client, exchange, reserved).send(query, exchange.query());
        } else if (outcome == Admission.Outcome.NOTHING_YET && request.start() instanceof Bound.Version awaited) {
            exchange.response().setStatus(HttpServletResponse.SC_NO_CONTENT);
            exchange.response().setHeader(LineResponse.VERSION_HEADER, Long.toString(awaited.version() - 1));
        }
    }

    private Pages pages(
            Caller caller,
            SharedTable table,
            ClientHeaders client,
            Exchange exchange,
            RequestMemory.Allowance reserved) {
        Permission permission = new Permission(current, caller, table, SharedTable::requireUrls, exchange);
        return new Pages(caller.catalog(), table, permission, client, exchange, reserved);
    }
}

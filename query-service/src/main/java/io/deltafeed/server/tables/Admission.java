package io.deltafeed.server.tables;

import io.deltafeed.log.Bound;
import io.deltafeed.log.LogHead;
import io.deltafeed.server.access.Caller;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.limits.LongPolls;
import io.deltafeed.server.limits.RequestMemory;
import io.deltafeed.server.limits.Slots;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Lets a request that may run long begin. It gets its slots; or it waits for its first version, and the route is called
 * again when the wait ends.
 *
 * @param slots taken in this order
 */
record Admission(LongPolls longPolls, RequestMemory memory, List<Slots> slots) {
    private static final long MAX_WAIT_SECONDS = 300;

    enum Outcome {
        /** It holds its slots. */
        ADMITTED,
        /** Its first version has not come in time. */
        NOTHING_YET,
        SUSPENDED
    }

    /** For a request that never waits. */
    void admit(Caller caller, Exchange exchange) {
        slots.forEach(kind -> kind.take(exchange, caller.name()));
        memory.hold(exchange, RequestMemory.RESPONSE_BYTES);
    }

    /** It waits if it asked to, and its start is the next version. A woken request comes with its slots. */
    Outcome admit(Caller caller, SharedTable table, Bound start, Optional<Bound> end, Exchange exchange) {
        if (exchange.awaited() instanceof Outcome outcome) {
            if (outcome == Outcome.ADMITTED) {
                memory.hold(exchange, RequestMemory.RESPONSE_BYTES);
            }
            return outcome;
        }
        Long seconds = exchange.query().number("waitSeconds", 0);
        if (seconds != null && exchange.query().text(Pages.PAGE_TOKEN) == null) {
            if (seconds > MAX_WAIT_SECONDS) {
                throw Refusal.invalid(
                        "waitSeconds must be at most " + MAX_WAIT_SECONDS + ". Ask again when the time is up.");
            }
            if (!(start instanceof Bound.Version first)) {
                throw Refusal.invalid("waitSeconds needs a startingVersion, not a startingTimestamp.");
            }
            LogHead head = table.log().head();
            if (isNext(table, head, first.version(), end)) {
                return seconds == 0
                        ? Outcome.NOTHING_YET
                        : suspend(caller, table, head, Duration.ofSeconds(seconds), exchange);
            }
        }
        admit(caller, exchange);
        return Outcome.ADMITTED;
    }

    private static boolean isNext(SharedTable table, LogHead head, long version, Optional<Bound> end) {
        if (version < table.config().startVersion() || version != head.version() + 1) {
            return false;
        } else if (end.orElse(null) instanceof Bound.Version last && last.version() < version) {
            throw Refusal.invalid("The range ends before its start, version " + version + ".");
        }
        return true;
    }

    private Outcome suspend(Caller caller, SharedTable table, LogHead head, Duration timeout, Exchange exchange) {
        // Waiting holds only the connection, so this just refuses while the connections take all the room.
        memory.hold(exchange, 0);
        CompletableFuture<Boolean> logMoved = longPolls.await(
                table.log(),
                head,
                timeout,
                caller.catalog().config().publisher().pollInterval());
        exchange.atEnd(() -> logMoved.cancel(false));
        CompletableFuture<Boolean> admitted = logMoved;
        for (Slots kind : slots) {
            admitted = admitted.thenCompose(goesOn ->
                    goesOn ? kind.takeWhenFree(exchange, caller.name()) : CompletableFuture.completedFuture(false));
        }
        exchange.suspendUntil(admitted.thenApply(goesOn -> goesOn ? Outcome.ADMITTED : Outcome.NOTHING_YET));
        return Outcome.SUSPENDED;
    }
}

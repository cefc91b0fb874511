package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.PublishedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Verifies one table. It reads a topic again where a single reading has not settled the matter. */
public final class Verifier {
    private static final int LEAST_ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final Cluster cluster;
    private final PublishedTable table;
    private final VerifyOptions options;

    public Verifier(Cluster cluster, PublishedTable table, VerifyOptions options) {
        this.cluster = cluster;
        this.table = table;
        this.options = options;
    }

    /** Waits for storage and for Kafka. A fault of either gives the verdict {@code UNKNOWN}. */
    public Verification verify() {
        Positions positions = new Positions(cluster, table.name());
        List<Comparison> topics = new ArrayList<>();
        if (options.parts().contains(Part.LINES) && table.publish().lines()) {
            topics.add(compare(
                    Part.LINES,
                    table.publish().topic(),
                    () -> new LinesCheck(cluster, table, positions, options).run()));
        }
        if (options.parts().contains(Part.ROWS) && table.publish().rows().isPresent()) {
            topics.add(compare(
                    Part.ROWS, table.rows().topic(), () -> new RowsCheck(cluster, table, positions, options).run()));
        }
        if (topics.isEmpty()) {
            throw ErrorCode.INVALID_REQUEST.error(table.name() + " publishes no "
                    + options.parts().stream().sorted().map(Part::toString).collect(joining(" or ")) + ".");
        }
        return Verification.of(table.name(), topics);
    }

    private Comparison compare(Part part, String topic, Supplier<Differences> reading) {
        long endNanos = System.nanoTime() + options.patience().toNanos();
        Differences earlier = null;
        for (int attempt = 1; ; attempt++) {
            String doubt = "Compaction has changed the topic during each reading. Try again.";
            try {
                Differences found = reading.get();
                if (found.isCertainAfter(earlier)) {
                    return found.toComparison(part, topic);
                }
                // The first such reading has earned a second, however late it comes.
                attempt = earlier == null ? 1 : attempt;
                earlier = found;
            } catch (Unsettled e) {
                doubt = requireNonNull(e.getMessage());
                LockSupport.parkNanos(PAUSE.toNanos());
            } catch (DeltafeedException e) {
                return Comparison.unknown(
                        part, topic, Policy.redact(table.config().policy(), e).getMessage());
            }
            if (attempt >= LEAST_ATTEMPTS && System.nanoTime() - endNanos >= 0) {
                return Comparison.unknown(part, topic, doubt);
            }
        }
    }
}

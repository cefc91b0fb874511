package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import java.util.LongSummaryStatistics;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Commits single rows to a small table, and times each from its commit until a consumer has its event. */
final class CommitTimer implements AutoCloseable {
    private static final long PAUSE_MILLIS = 200;

    private final RandomTable table;
    private final DeltafeedProcess publisher;
    private final TopicTail tail;

    /** The table's topic of rows must exist. */
    CommitTimer(RandomTable table, String name, Deployment deployment, DeltafeedProcess publisher) {
        this.table = table;
        this.publisher = publisher;
        this.tail = deployment.admin().tail(deployment.rowsTopic(name), true);
    }

    static String describe(LongSummaryStatistics waits) {
        return "%d commits took %,.0f ms on average, and %,d ms at most"
                .formatted(waits.getCount(), waits.getAverage(), waits.getMax());
    }

    /** Gives the milliseconds that each commit took. There is at least one. */
    LongSummaryStatistics commitUntil(BooleanSupplier done) throws InterruptedException {
        LongSummaryStatistics waits = new LongSummaryStatistics();
        do {
            waits.accept(commitOnce());
            Thread.sleep(PAUSE_MILLIS);
        } while (!done.getAsBoolean());
        return waits;
    }

    /** Gives the milliseconds that it took. */
    long commitOnce() {
        long version = table.append(1);
        long committed = System.nanoTime();
        while (!receives(version)) {
            assertThat(publisher.isAlive()).as(publisher::toString).isTrue();
        }
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - committed);
    }

    @Override
    public void close() {
        tail.close();
    }

    private boolean receives(long version) {
        for (ConsumerRecord<String, String> record : tail.poll()) {
            if (Json.MAPPER
                            .readTree(record.value())
                            .requiredAt("/source/version")
                            .asLong()
                    == version) {
                return true;
            }
        }
        return false;
    }
}

package io.deltafeed.publisher.rows.reading;

import io.deltafeed.core.Threads;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.rows.pairing.Spill;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that read rows. Each holds one open file and one pairing at most, so their number, which follows the
 * heap's size, bounds the memory. A reader starts on a quick thread, and moves to a backlog thread if it has much to do.
 */
public final class Readers implements AutoCloseable {
    private static final long HEAP_MIB = Runtime.getRuntime().maxMemory() >> 20;

    private final Cluster cluster;
    private final ExecutorService quick = Threads.pool("rows", within(2, HEAP_MIB / 64, 16));
    private final ExecutorService backlog = Threads.pool("rows-backlog", within(2, HEAP_MIB / 256, 4));
    private final AtomicInteger waitingBacklogs = new AtomicInteger();
    private final Mailbox.Room room = new Mailbox.Room();
    private final Spill spill =
            new Spill((long) within(8, HEAP_MIB / 10, 64) << 20, Path.of(System.getProperty("java.io.tmpdir")));

    public Readers(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Closing the mailbox ends the reading. */
    public Mailbox start(Assignment assignment) {
        Mailbox mailbox = new Mailbox(room);
        quick.execute(new Reader(assignment, new CursorGuard(assignment, cluster), mailbox, this)::begin);
        return mailbox;
    }

    @Override
    public void close() {
        quick.shutdown();
        backlog.shutdown();
    }

    void queueBacklog(Runnable turn) {
        waitingBacklogs.incrementAndGet();
        backlog.execute(() -> {
            waitingBacklogs.decrementAndGet();
            turn.run();
        });
    }

    boolean isAnotherBacklogWaiting() {
        return waitingBacklogs.get() > 0;
    }

    Spill spill() {
        return spill;
    }

    private static int within(int least, long wanted, int most) {
        return (int) Math.max(least, Math.min(wanted, most));
    }
}

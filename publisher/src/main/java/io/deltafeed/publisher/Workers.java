package io.deltafeed.publisher;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads that tables run on. Their number is fixed, and since each holds one batch at most, so is the memory for
 * batches: a slow broker blocks the threads, and with them the reading.
 */
final class Workers implements AutoCloseable {
    private static final int MAX_LANES = 4;
    private static final int QUICK_THREADS = 12;
    private static final int BACKLOG_THREADS = 3;

    /**
     * The threads of one store, so that one that hangs holds up only its own tables.
     *
     * @param quick for polls and small batches, which never wait behind a backlog
     */
    record Lane(ExecutorService quick, ExecutorService backlog) {}

    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Threads.named("timer"));
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<String, Lane> laneByStore = new HashMap<>();

    Workers() {
        timer.setRemoveOnCancelPolicy(true);
    }

    synchronized Lane laneFor(TableFiles files) {
        return laneByStore.computeIfAbsent(storeOf(files), store -> {
            if (lanes.size() < MAX_LANES) {
                lanes.add(new Lane(Threads.pool("poll", QUICK_THREADS), Threads.pool("backlog", BACKLOG_THREADS)));
            }
            return lanes.get(laneByStore.size() % MAX_LANES);
        });
    }

    Future<?> after(Duration delay, Runnable action) {
        return timer.schedule(action, delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        timer.shutdownNow();
        for (Lane lane : lanes) {
            lane.quick().shutdown();
            lane.backlog().shutdown();
        }
    }

    private static String storeOf(TableFiles files) {
        try {
            Location root = files.root();
            return root.scheme() + "://" + root.authority();
        } catch (DeltafeedException badLocation) {
            // The table reports that itself, at its first step.
            return "file://";
        }
    }
}

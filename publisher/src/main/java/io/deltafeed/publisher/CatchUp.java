package io.deltafeed.publisher;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.admin.StatusReader;
import io.deltafeed.publisher.lines.LinePublisher;
import io.deltafeed.publisher.rows.RowPublisher;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Report;
import io.deltafeed.publisher.status.State;
import io.deltafeed.publisher.status.StatusBoard;
import io.deltafeed.publisher.table.PublishedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows tables until each has reached the version that it had when first seen, or has failed. It leaves out paused
 * tables. For {@code --once}.
 */
public final class CatchUp {
    /** How long a transient fault may last before it counts as a failure. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final Duration REMOTE_INTERVAL = Duration.ofSeconds(1);

    /**
     * How far the tables have come.
     *
     * @param versionsInAll of the tables seen so far
     * @param failed those that stopped, or met a fault that did not pass
     * @param paused the names of the tables that are left out
     * @param leastDone of those in a snapshot or a backlog, the one with the least done
     */
    public record Progress(
            long versionsDone,
            long versionsInAll,
            int feedsLeft,
            List<FeedStatus> failed,
            List<String> paused,
            @Nullable FeedStatus leastDone) {
        public boolean isFinished() {
            return feedsLeft == 0;
        }
    }

    private final Runnable requireAllFound;
    private final StatusBoard board;
    private final LinePublisher lines;
    private final RowPublisher rows;
    private final StatusReader remote;
    private final CompletableFuture<?> fatal;
    private final Map<FeedStatus.Id, Goal> goals = new HashMap<>();
    private final Map<FeedStatus.Id, String> topics;
    private long remoteReadNanos = System.nanoTime();
    private long kafkaWellNanos = System.nanoTime();

    CatchUp(
            List<PublishedTable> tables,
            Runnable requireAllFound,
            StatusBoard board,
            LinePublisher lines,
            RowPublisher rows,
            StatusReader remote,
            CompletableFuture<?> fatal) {
        this.requireAllFound = requireAllFound;
        this.board = board;
        this.lines = lines;
        this.rows = rows;
        this.remote = remote;
        this.fatal = fatal;
        this.topics = PublishedTable.topicsOf(tables);
        for (PublishedTable table : tables) {
            Goal ofLines = new Goal(table, null);
            goals.put(table.id(Part.LINES), ofLines);
            if (table.publish().rows().isPresent()) {
                goals.put(table.id(Part.ROWS), new Goal(table, ofLines));
            }
        }
    }

    /** Looks once more. Fails if Kafka cannot be used; and, once the tables that were found are done, if others may be missing. */
    public Progress poll() {
        if (fatal.isDone()) {
            fatal.join();
        }
        requireKafka();
        board.reports().forEach(this::observe);
        observeOthers();

        List<FeedStatus> failed = new ArrayList<>();
        long done = 0;
        long inAll = 0;
        int left = 0;
        for (Goal goal : goals.values()) {
            done += goal.versionsDone;
            inAll += goal.versionsInAll;
            left += goal.isOpen() ? 1 : 0;
            if (goal.failure != null) {
                failed.add(goal.failure);
            }
        }
        if (left == 0) {
            requireAllFound.run();
        }
        failed.sort(Comparator.comparing(FeedStatus::table));
        List<String> paused = goals.values().stream()
                .filter(goal -> goal.isPaused)
                .map(goal -> goal.table.name())
                .distinct()
                .sorted()
                .toList();
        FeedStatus leastDone = goals.values().stream()
                .filter(Goal::isOpen)
                .flatMap(goal -> Stream.ofNullable(goal.inProgress))
                .min(Comparator.comparingDouble(
                        status -> Objects.requireNonNull(status.progress()).done()))
                .orElse(null);
        return new Progress(done, inAll, left, failed, paused, leastDone);
    }

    private void requireKafka() {
        DeltafeedException failure = lines.failure() != null ? lines.failure() : rows.failure();
        if (failure == null) {
            kafkaWellNanos = System.nanoTime();
        } else if (!failure.isPassing() || !lines.hasJoined() || lasted(kafkaWellNanos, PATIENCE)) {
            throw failure;
        }
    }

    /** It waits until this process has joined. Before that, a stored stop may be one that this process is about to lift. */
    private void observeOthers() {
        if (!lines.hasJoined() || !lasted(remoteReadNanos, REMOTE_INTERVAL)) {
            return;
        }
        List<PublishedTable> others = goals.values().stream()
                .filter(goal -> goal.isOpen() && belongsToAnother(goal))
                .map(goal -> goal.table)
                .distinct()
                .toList();
        try {
            if (!others.isEmpty()) {
                remote.reports(others).forEach((id, report) -> {
                    if (belongsToAnother(Objects.requireNonNull(goals.get(id)))) {
                        observe(id, report);
                    }
                });
            }
        } catch (DeltafeedException e) {
            if (!e.isPassing()) {
                throw e;
            }
        }
        remoteReadNanos = System.nanoTime();
    }

    private boolean belongsToAnother(Goal goal) {
        String table = goal.table.name();
        return goal.lines == null ? lines.belongToAnother(table) : rows.belongToAnother(table);
    }

    /** It takes each part's own report, so that rows which have followed their lines to a stop do not count as failed. */
    private void observe(FeedStatus.Id id, Report report) {
        Goal goal = goals.get(id);
        if (goal != null && goal.isOpen()) {
            goal.observe(FeedStatus.of(id, topics.getOrDefault(id, ""), report, null, System.currentTimeMillis()));
        }
    }

    private static boolean lasted(long sinceNanos, Duration duration) {
        return System.nanoTime() - sinceNanos > duration.toNanos();
    }

    private static final class Goal {
        private final PublishedTable table;
        /** Present in a goal for rows, which go as far as their lines. */
        private final @Nullable Goal lines;

        private @Nullable Long version;
        private long versionsDone;
        private long versionsInAll;
        private long wellNanos = System.nanoTime();
        private boolean reached;
        private boolean isPaused;
        private @Nullable FeedStatus inProgress;
        private @Nullable FeedStatus failure;

        Goal(PublishedTable table, @Nullable Goal lines) {
            this.table = table;
            this.lines = lines;
            this.isPaused = table.publish().paused();
        }

        boolean isOpen() {
            boolean neverStarts = lines != null && lines.failure != null && lines.failure.version() == null;
            boolean isLeftOut = isPaused || (lines != null && lines.isPaused);
            return !reached && failure == null && !neverStarts && !isLeftOut;
        }

        void observe(FeedStatus status) {
            Long at = status.version();
            if (lines != null) {
                version = lines.failure != null ? lines.failure.version() : lines.version;
                if (version != null && at != null) {
                    versionsInAll = Math.max(versionsInAll, version - at);
                }
            } else if (version == null && at != null && status.latestVersion() != null) {
                version = status.latestVersion();
                versionsInAll = status.lagVersions();
            }
            if (version != null && at != null) {
                versionsDone = Math.max(0, versionsInAll - Math.max(0, version - at));
                reached = at >= version && (status.state() == State.CURRENT || status.state() == State.BEHIND);
            }
            inProgress = status.progress() == null ? null : status;
            // Its owner may have paused it by another file, or may not have read the end of a pause yet.
            boolean isHeld = status.state() == State.RETRYING || status.state() == State.PAUSED;
            wellNanos = isHeld ? wellNanos : System.nanoTime();
            if (status.state() == State.PAUSED) {
                isPaused = lasted(wellNanos, PATIENCE);
            } else if (!reached && (status.state() == State.STOPPED || lasted(wellNanos, PATIENCE))) {
                failure = status;
            }
        }
    }
}

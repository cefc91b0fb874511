package io.deltafeed.publisher.admin;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.catalog.Inquiry;
import io.deltafeed.catalog.Notice;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.StatusRecords;
import io.deltafeed.publisher.rows.Gaps;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.FeedProgress;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Lag;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.Overview;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Pause;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.Report;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reports on tables from outside the publishers, so it works while none is running. Positions come from Kafka and lags
 * from storage, as they are now. The status topic adds the owners, their progress, and the problems that only an owner can meet.
 */
public final class StatusReader {
    /** With more tables than this, finding each and asking storage about it takes too long for a status. */
    private static final int MAX_TABLES_TO_ASK = 1000;

    private final Cluster cluster;

    public StatusReader(Cluster cluster) {
        this.cluster = cluster;
    }

    /** If Kafka is away, every table is reported as waiting for it. */
    Overview overview(Supplier<List<PublishedTable>> tables, Supplier<List<Notice>> notices) {
        try {
            StatusRecords told = StatusRecords.read(cluster);
            List<Member> running = told.running(cluster.memberIds());
            return byOwners(told, running).orElseGet(() -> {
                List<PublishedTable> found = tables.get();
                Map<FeedStatus.Id, Report> reports = new Reading(told, running).reports(found);
                return Overview.of(PublishedTable.topicsOf(found), reports, running, notices.get(), null);
            });
        } catch (DeltafeedException e) {
            if (!e.isPassing()) {
                throw e;
            }
            return Overview.of(
                    PublishedTable.topicsOf(tables.get()), Map.of(), List.of(), notices.get(), Problem.of(e));
        }
    }

    /** Gives one report for each table's lines, and one for its rows. */
    public Map<FeedStatus.Id, Report> reports(List<PublishedTable> tables) {
        StatusRecords told = StatusRecords.read(cluster);
        return new Reading(told, told.running(cluster.memberIds())).reports(tables);
    }

    /** Empty unless the lake is large, and its running publishers agree on its size and have reported on all of it. */
    private static Optional<Overview> byOwners(StatusRecords told, List<Member> running) {
        Map<FeedStatus.Id, String> topics =
                new TreeMap<>(Comparator.comparing(FeedStatus.Id::table).thenComparing(FeedStatus.Id::part));
        told.reports().forEach((id, report) -> {
            if (report.topic() != null && Overview.ownerOf(report, running) != null) {
                topics.put(id, report.topic());
            }
        });
        boolean isLarge =
                topics.keySet().stream().filter(id -> id.part() == Part.LINES).count() > MAX_TABLES_TO_ASK;
        return isLarge && running.stream().allMatch(member -> Objects.equals(member.parts(), topics.size()))
                ? Optional.of(Overview.of(topics, told.reports(), running, List.of(), null))
                : Optional.empty();
    }

    /** Fails as the publisher would. An owner has made most of these checks already. */
    private interface Check {
        void run(boolean hasOwner);
    }

    /** Where a table's lines or rows stand in Kafka. */
    private record Position(@Nullable Long version, long epoch, Check check, Supplier<@Nullable Gap> gap) {
        static final Position NONE = new Position(null, 0, hasOwner -> {}, () -> null);
    }

    /** @param valid the stored report, as far as it still holds */
    private record Told(
            Report valid,
            @Nullable String owner,
            boolean isPaused,
            @Nullable FeedProgress progress) {}

    private final class Reading {
        // The cursors are read first, so that none is ahead of its checkpoint.
        private final StoredCursors cursors = new StoredCursors(cluster);
        private final StoredCheckpoints checkpoints = new StoredCheckpoints(cluster);
        private final StatusRecords told;
        private final List<Member> running;

        Reading(StatusRecords told, List<Member> running) {
            this.told = told;
            this.running = running;
        }

        Map<FeedStatus.Id, Report> reports(List<PublishedTable> tables) {
            Map<FeedStatus.Id, Supplier<Report>> asked = new HashMap<>();
            for (PublishedTable table : tables) {
                asked.put(table.id(Part.LINES), ask(table, Part.LINES, () -> ofLines(table)));
                if (table.publish().rows().isPresent()) {
                    asked.put(table.id(Part.ROWS), ask(table, Part.ROWS, () -> ofRows(table)));
                }
            }
            Map<FeedStatus.Id, Report> reports = new HashMap<>();
            asked.forEach((id, answer) -> reports.put(id, answer.get()));
            return reports;
        }

        /** An owner has compared the position with its own settings, which count. It may be slow to see a replaced table. */
        private Position ofLines(PublishedTable table) {
            PositionCheck check = new PositionCheck(cluster, table);
            return checkpoints
                    .of(table.name())
                    .map(checkpoint -> new Position(
                            checkpoint.completeVersion(),
                            checkpoint.lines().epoch(),
                            hasOwner -> {
                                if (hasOwner) {
                                    checkpoint.anchor().requireIn(table.deltaLog());
                                } else {
                                    check.ofLines(checkpoint, checkpoints.partitions());
                                }
                            },
                            () -> null))
                    .orElse(Position.NONE);
        }

        private Position ofRows(PublishedTable table) {
            Checkpoint checkpoint = checkpoints.of(table.name()).orElse(null);
            if (checkpoint == null) {
                return Position.NONE;
            }
            Origin origin = checkpoint.rows();
            Optional<Cursor> cursor = cursors.of(table.name()).filter(stored -> !stored.isMovedBy(origin));
            return new Position(
                    cursor.map(Cursor::publishedVersion).orElse(origin.start() - 1),
                    cursor.map(Cursor::epoch).orElse(origin.epoch()),
                    hasOwner -> {
                        if (!hasOwner) {
                            new PositionCheck(cluster, table).ofRows(checkpoint, cursor);
                        }
                    },
                    () -> Gaps.expected(cluster, table, checkpoint, cursors.of(table.name())));
        }

        /** Starts to ask storage, and returns what waits for the answer. */
        private Supplier<Report> ask(PublishedTable table, Part part, Supplier<Position> stored) {
            FeedStatus.Id id = table.id(part);
            Report last = told.reports().getOrDefault(id, Report.NONE);
            String owner = Overview.ownerOf(last, running) == null ? null : last.owner();
            Position position;
            try {
                position = stored.get();
            } catch (DeltafeedException e) {
                return () -> new Report(null, 0, problem(e, table, part, null), null, null, null, owner, null);
            }
            // A report of another position is out of date: the table has advanced, or has been moved.
            boolean holds = Objects.equals(last.version(), position.version()) && last.epoch() == position.epoch();
            // An owner's settings count, since its file may differ from this one.
            boolean isPaused = (owner != null && last.saysAnything())
                    ? last.pause() != null
                    : table.publish().paused();
            // A pause also sets aside the stop that an earlier owner has left.
            Report valid =
                    !holds || (isPaused && owner == null) ? Report.NONE : owner == null ? last.withoutOwner() : last;
            // A backlog has usually advanced since its last report.
            FeedProgress progress = owner != null && last.epoch() == position.epoch() ? last.progress() : null;
            Told heard = new Told(valid, owner, isPaused, progress);
            Inquiry<Report> inquiry = new Inquiry<>(table.deltaLog(), () -> look(table, part, position, heard));
            return () -> inquiry.answerOr(failure -> new Report(
                    position.version(),
                    position.epoch(),
                    valid.hasStopped() ? valid.problem() : problem(failure, table, part, position.version()),
                    null,
                    null,
                    null,
                    owner,
                    valid.gap(),
                    null,
                    isPaused ? requireNonNullElse(valid.pause(), Pause.NO_HISTORY) : null,
                    null));
        }

        private Report look(PublishedTable table, Part part, Position position, Told heard) {
            Report valid = heard.valid();
            String owner = heard.owner();
            Lag lag = Lag.measure(table.deltaLog(), position.version());
            Long latest = lag.latestVersion();
            Problem problem = valid.problem();
            Gap gap = valid.gap();
            if (problem == null) {
                try {
                    if (!heard.isPaused()) {
                        position.check().run(owner != null);
                    }
                    gap = owner != null && valid.saysAnything()
                            ? gap
                            : position.gap().get();
                } catch (DeltafeedException e) {
                    // A table that recovers by itself is about to start again, from a version that is not known yet.
                    latest = table.recoversFrom(e) ? null : latest;
                    problem = table.recoversFrom(e) ? null : problem(e, table, part, position.version());
                }
            }
            Long since = lag.sinceMillis() == null ? valid.behindSinceMillis() : lag.sinceMillis();
            boolean hasFinished = !valid.saysAnything() && Objects.equals(position.version(), latest);
            return new Report(
                    position.version(),
                    position.epoch(),
                    problem,
                    latest,
                    since,
                    null,
                    owner,
                    gap,
                    hasFinished ? null : heard.progress(),
                    heard.isPaused() ? Pause.measure(table.deltaLog(), position.version(), lag.latestVersion()) : null,
                    null);
        }
    }

    static Problem problem(DeltafeedException failure, PublishedTable table, Part part, @Nullable Long version) {
        return Problem.of(Policy.redact(table.config().policy(), failure), table.id(part), table.deltaLog(), version);
    }
}

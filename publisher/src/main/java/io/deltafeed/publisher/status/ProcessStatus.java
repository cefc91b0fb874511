package io.deltafeed.publisher.status;

import io.deltafeed.catalog.Notice;
import io.deltafeed.core.DeltafeedException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins what this process knows first hand with what the other publishers report. Thread-safe. */
public final class ProcessStatus {
    /** The rest of the process, as far as the status depends on it. */
    public interface Surroundings {
        /** The topic of each table's lines and rows, in the order of the configuration. */
        Map<FeedStatus.Id, String> topics();

        List<Notice> notices();

        /** False if only a restart helps. */
        boolean isLive();

        /** Why this process cannot take its share of the tables, or null. A stopped table is no reason. */
        @Nullable
        String obstacle();

        /** Why it can publish nothing. */
        @Nullable
        DeltafeedException kafkaFailure();

        /** Why it can publish no rows. */
        @Nullable
        DeltafeedException rowsFailure();

        /** Why Kafka takes its records slowly. */
        @Nullable
        Slowdown slowdown();

        /** Whether Kafka has given that part to another process. */
        boolean belongsToAnother(FeedStatus.Id id);
    }

    /**
     * The status at one moment.
     *
     * @param own what this process publishes
     * @param ofOthers what another process publishes, and so has in its own metrics
     * @param blindSpot why the tables of other publishers are left out
     */
    public record View(
            Overview overview,
            Set<FeedStatus.Id> own,
            Set<FeedStatus.Id> ofOthers,
            @Nullable String blindSpot) {
        View completedBy(OfferedCommands commands) {
            return new View(commands.complete(overview), own, ofOthers, blindSpot);
        }

        /** This process answers for its own tables, and for those that nobody publishes. */
        List<FeedStatus> answeredFor() {
            return overview.tables().stream()
                    .filter(status -> !ofOthers.contains(status.id()))
                    .toList();
        }

        List<FeedStatus> elsewhere() {
            return overview.tables().stream()
                    .filter(status -> ofOthers.contains(status.id()))
                    .toList();
        }
    }

    private record Hearsay(
            Map<FeedStatus.Id, Report> reports,
            List<Member> running,
            @Nullable String blindSpot) {}

    private final StatusBoard board;
    private final Surroundings process;
    private final Supplier<String> name;
    private volatile Hearsay hearsay = new Hearsay(Map.of(), List.of(), null);
    private volatile @Nullable String rejection;
    private volatile List<String> restartPending = List.of();

    public ProcessStatus(StatusBoard board, Surroundings process, Supplier<String> name) {
        this.board = board;
        this.process = process;
        this.name = name;
    }

    /** Notes why the configuration file is not in use, or with null that it is. */
    public void setRejection(@Nullable String cause) {
        rejection = cause;
    }

    /** Notes the settings that have changed, and take effect only at the next start. */
    public void setRestartPending(List<String> settings) {
        restartPending = List.copyOf(settings);
    }

    public List<String> restartPending() {
        return restartPending;
    }

    /** Takes what the status topic holds now. One thread at a time. */
    public void hear(Map<FeedStatus.Id, Report> reports, List<Member> running) {
        Map<FeedStatus.Id, Report> before = hearsay.reports();
        reports.forEach((id, now) -> countRecordsOfOthers(id, before.getOrDefault(id, Report.NONE), now));
        // Map.copyOf is slow for thousands of names that differ only in a number, since their hashes collide in runs.
        hearsay = new Hearsay(new HashMap<>(reports), List.copyOf(running), null);
    }

    /** The status topic cannot be used, for a reason that will not pass by itself. */
    public void hearNothing(String cause) {
        hearsay = new Hearsay(Map.of(), List.of(), cause);
    }

    /** Whether the last report of a table's lines, by any publisher, has a position and no problem. */
    public boolean hasHeardWellOf(String table) {
        Report told = hearsay.reports().getOrDefault(new FeedStatus.Id(table, Part.LINES), Report.NONE);
        return told.version() != null && told.problem() == null;
    }

    public Member self() {
        return new Member(
                board.processId(),
                name.get(),
                problemOf(process.rowsFailure()),
                rejection,
                restartPending,
                process.slowdown(),
                process.notices().isEmpty() ? process.topics().size() : null);
    }

    /** A report as the status topic stores it. */
    public Report withTopic(FeedStatus.Id id, Report report) {
        return report.withTopic(process.topics().get(id));
    }

    public View view() {
        Hearsay heard = hearsay;
        Problem kafkaProblem = problemOf(process.kafkaFailure());
        List<Member> others = heard.running().stream()
                .filter(member -> !member.id().equals(board.processId()))
                .toList();
        Map<FeedStatus.Id, Report> own = board.reports();
        Map<FeedStatus.Id, Report> reports = new HashMap<>(own);
        Map<FeedStatus.Id, String> topics = new LinkedHashMap<>();
        Set<FeedStatus.Id> ofOthers = new HashSet<>();
        process.topics().forEach((id, topic) -> {
            if (!own.containsKey(id)) {
                Report told = heard.reports().getOrDefault(id, Report.NONE);
                boolean isFresh = Overview.ownerOf(told, others) != null;
                reports.put(id, isFresh ? told : board.lastWords().getOrDefault(id, told.withoutOwner()));
                // Kafka Streams may close a task during an outage, which does not mean that another process has it.
                if (isFresh || (kafkaProblem == null && process.belongsToAnother(id))) {
                    ofOthers.add(id);
                }
            }
            if (heard.blindSpot() == null || !ofOthers.contains(id)) {
                topics.put(id, topic);
            }
        });
        List<Member> publishers =
                Stream.concat(Stream.of(self()), others.stream()).toList();
        return new View(
                Overview.of(topics, reports, publishers, process.notices(), kafkaProblem),
                own.keySet(),
                ofOthers,
                ofOthers.isEmpty() ? null : heard.blindSpot());
    }

    public StatusBoard board() {
        return board;
    }

    Surroundings process() {
        return process;
    }

    @Nullable
    String rejection() {
        return rejection;
    }

    private void countRecordsOfOthers(FeedStatus.Id id, Report before, Report now) {
        boolean hasSameOtherOwner = Objects.equals(now.owner(), before.owner())
                && !board.processId().equals(now.owner());
        if (hasSameOtherOwner
                && now.records() != null
                && before.records() != null
                && now.records() > before.records()) {
            board.addToRate(id, now.records() - before.records());
        }
    }

    private static @Nullable Problem problemOf(@Nullable DeltafeedException failure) {
        return failure == null ? null : Problem.of(failure);
    }
}

package io.deltafeed.console;

import static java.util.stream.Collectors.joining;

import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.status.Overview;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.State;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The text of {@code deltafeed status}: a line for each table, any progress, each cause once, and a summary. */
public final class StatusText {
    private static final int NAMES_SHOWN = 4;
    private static final List<State> WORST_FIRST =
            List.of(State.STOPPED, State.RETRYING, State.PAUSED, State.BEHIND, State.STARTING, State.CURRENT);

    private StatusText() {}

    public static void print(Overview overview, int runningPublishers, PrintWriter out) {
        TextTable table = new TextTable("TABLE", "STATE", "VERSION", "LATEST", "LAG", "TOPIC", "OWNER");
        Map<Problem, List<FeedStatus.Id>> troubled = new LinkedHashMap<>();
        Map<Gap, List<FeedStatus.Id>> gaps = new LinkedHashMap<>();
        Map<String, List<FeedStatus.Id>> pauses = new LinkedHashMap<>();
        for (FeedStatus status : overview.tables()) {
            Long version = status.version() == null || status.version() < 0 ? null : status.version();
            table.add(
                    status.id(),
                    status.state()
                            + (status.risksHistory() ? ", history at risk" : "")
                            + (status.gap() == null ? "" : ", not whole"),
                    version,
                    status.latestVersion(),
                    lag(status),
                    status.topic(),
                    status.owner());
            if (status.problem() != null) {
                troubled.computeIfAbsent(status.problem(), absent -> new ArrayList<>())
                        .add(status.id());
            }
            if (status.gap() != null) {
                gaps.computeIfAbsent(status.gap(), absent -> new ArrayList<>()).add(status.id());
            }
            if (status.pause() != null && status.pause().message() != null) {
                String note = (status.risksHistory() ? "history at risk: " : "paused: ")
                        + status.pause().message();
                pauses.computeIfAbsent(note, absent -> new ArrayList<>()).add(status.id());
            }
        }
        table.print(out);
        printProgress(overview.tables(), out);

        List<String> paragraphs = new ArrayList<>();
        troubled.forEach(
                (problem, ids) -> paragraphs.add(names(ids) + ": " + problem.code() + ": " + problem.message()));
        gaps.forEach((gap, ids) -> paragraphs.add(names(ids) + ": not whole: " + gap.code() + ": " + gap.message()));
        pauses.forEach((note, ids) -> paragraphs.add(names(ids) + ": " + note));
        overview.notices().forEach(notice -> paragraphs.add(notice.toString()));
        overview.publishers().stream()
                .filter(publisher -> publisher.rejection() != null)
                .forEach(publisher -> paragraphs.add("Configuration rejected: " + publisher.name()
                        + " goes on with its earlier configuration. " + publisher.rejection()));
        overview.publishers().stream()
                .flatMap(publisher -> publisher.restartNotice().stream())
                .forEach(notice -> paragraphs.add("Restart pending: " + notice));
        overview.publishers().stream()
                .flatMap(publisher -> publisher.slowdownNotice().stream())
                .forEach(notice -> paragraphs.add("Kafka is slow for " + notice));
        paragraphs.add(summary(overview.tables()) + " " + running(overview, runningPublishers));
        for (String paragraph : paragraphs) {
            out.println();
            out.println(Printable.line(paragraph));
        }
    }

    private static void printProgress(List<FeedStatus> statuses, PrintWriter out) {
        TextTable bars = new TextTable("TABLE", "PROGRESS");
        for (FeedStatus status : statuses) {
            if (status.progress() != null) {
                bars.add(
                        status.id(),
                        ProgressBar.line(
                                status.progress().done(), status.progress().describe()));
            }
        }
        if (statuses.stream().anyMatch(status -> status.progress() != null)) {
            out.println();
            bars.print(out);
        }
    }

    private static @Nullable String lag(FeedStatus status) {
        if (!status.lagKnown()) {
            return "unknown";
        }
        return status.lagVersions() == 0 ? null : status.lagVersions() + " (" + status.lagSeconds() + " s)";
    }

    private static String names(List<FeedStatus.Id> ids) {
        return ids.stream().limit(NAMES_SHOWN).map(Object::toString).collect(joining(", "))
                + (ids.size() > NAMES_SHOWN ? " and " + (ids.size() - NAMES_SHOWN) + " more" : "");
    }

    /** A table counts once, in the worse of the states of its lines and its rows. */
    private static String summary(List<FeedStatus> statuses) {
        Map<String, State> worst = statuses.stream()
                .collect(Collectors.toMap(
                        FeedStatus::table,
                        FeedStatus::state,
                        BinaryOperator.minBy(Comparator.comparingInt(WORST_FIRST::indexOf))));
        if (worst.isEmpty()) {
            return "No table is published.";
        }
        long gaps = statuses.stream().filter(status -> status.gap() != null).count();
        long risks = statuses.stream()
                .filter(FeedStatus::risksHistory)
                .map(FeedStatus::table)
                .distinct()
                .count();
        return WORST_FIRST.stream()
                .filter(worst::containsValue)
                .map(state -> Collections.frequency(worst.values(), state) + " " + state)
                .collect(joining(
                        ", ",
                        worst.size() == 1 ? "1 table: " : worst.size() + " tables: ",
                        (risks == 0 ? "" : "; " + risks + " with history at risk")
                                + (gaps == 0 ? "" : "; " + gaps + " not whole") + "."));
    }

    private static String running(Overview overview, int publishers) {
        if (overview.kafkaProblem() != null) {
            return "Without Kafka, it is not known whether a publisher is running.";
        }
        return switch (publishers) {
            case 0 -> "No publisher is running.";
            case 1 -> "1 publisher is running.";
            default -> publishers + " publishers are running.";
        };
    }
}

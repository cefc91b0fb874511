package io.deltafeed.publisher.status;

import io.deltafeed.catalog.Notice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of every published table. The page, {@code /status}, the metrics and {@code deltafeed status} all show one
 * of these, so they differ only in how fresh their reports are.
 *
 * @param tables in the order of the configuration, with each table's rows after its lines
 * @param kafkaProblem why Kafka cannot be used from here
 */
public record Overview(
        List<FeedStatus> tables,
        List<Member> publishers,
        List<Notice> notices,
        @Nullable Problem kafkaProblem) {

    /**
     * Turns reports into states. A part without a report is starting.
     *
     * @param topics of the lines and the rows that are configured, in order
     */
    public static Overview of(
            Map<FeedStatus.Id, String> topics,
            Map<FeedStatus.Id, Report> reports,
            List<Member> publishers,
            List<Notice> notices,
            @Nullable Problem kafkaProblem) {
        long nowMillis = System.currentTimeMillis();
        List<FeedStatus> tables = new ArrayList<>();
        topics.forEach((id, topic) -> {
            Report report = reports.getOrDefault(id, Report.NONE).hinderedBy(kafkaProblem);
            Member owner = ownerOf(report, publishers);
            if (id.part() == Part.ROWS) {
                report = report.hinderedBy(kafkaProblem == null ? rowsProblem(owner, publishers) : null)
                        .following(reports.getOrDefault(new FeedStatus.Id(id.table(), Part.LINES), Report.NONE));
            }
            tables.add(FeedStatus.of(id, topic, report, owner == null ? null : owner.name(), nowMillis));
        });
        return new Overview(tables, publishers, notices, kafkaProblem);
    }

    /** Null unless the report's writer is among these. */
    public static @Nullable Member ownerOf(Report report, List<Member> running) {
        return running.stream()
                .filter(member -> member.id().equals(report.owner()))
                .findFirst()
                .orElse(null);
    }

    /** Rows without an owner have none because of whatever keeps a publisher from taking rows. */
    private static @Nullable Problem rowsProblem(@Nullable Member owner, List<Member> publishers) {
        return owner != null
                ? owner.rowsProblem()
                : publishers.stream()
                        .map(Member::rowsProblem)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }
}

package io.deltafeed.publisher.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.catalog.Notice;
import io.deltafeed.core.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The status page: three files that never change, and the JSON that its script polls. */
final class StatusPage {
    static final String HTML = resource("page.html");
    static final String STYLE = resource("page.css");
    static final String SCRIPT = resource("page.js");

    /** The browser then loads nothing from elsewhere, and would run no markup that got into a name. */
    static final String CONTENT_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

    /**
     * @param rates from {@link StatusBoard#rates}
     * @param problemCommands those that the problem's message names, for the page to offer for copying
     * @param gapCommands those that the gap's message names
     * @param progressText the words that the terminal has too
     */
    private record Feed(
            FeedStatus status,
            List<Double> rates,
            List<String> problemCommands,
            List<String> gapCommands,
            @Nullable String progressText) {}

    /** @param title short enough for the browser's tab */
    private record Banner(String title, String message) {}

    private record Data(List<Banner> banners, List<String> publishers, List<Feed> feeds) {}

    private StatusPage() {}

    static String json(ProcessStatus status, OfferedCommands commands) {
        ProcessStatus.View view = status.view();
        Overview overview = view.overview();
        return Json.MAPPER.writeValueAsString(new Data(
                banners(view, status.process().obstacle()).stream()
                        .map(banner -> new Banner(banner.title(), commands.complete(banner.message())))
                        .toList(),
                overview.publishers().stream().map(Member::name).toList(),
                overview.tables().stream()
                        .map(table -> feed(table, status.board().rates(table.id()), commands))
                        .toList()));
    }

    private static List<Banner> banners(ProcessStatus.View view, @Nullable String obstacle) {
        List<Banner> banners = new ArrayList<>();
        if (obstacle != null) {
            banners.add(new Banner("Not ready", obstacle));
        }
        for (Member publisher : view.overview().publishers()) {
            if (publisher.rejection() != null) {
                banners.add(new Banner(
                        "Configuration rejected",
                        publisher.name() + " goes on with its earlier configuration. " + publisher.rejection()));
            }
            publisher.restartNotice().ifPresent(notice -> banners.add(new Banner("Restart pending", notice)));
            publisher.slowdownNotice().ifPresent(notice -> banners.add(new Banner("Kafka is slow", notice)));
        }
        if (view.blindSpot() != null) {
            banners.add(new Banner(
                    "Tables missing", "The tables of other publishers cannot be shown. " + view.blindSpot()));
        }
        view.overview()
                .notices()
                .forEach(notice -> banners.add(new Banner(
                        notice.kind() == Notice.Kind.UNMATCHED ? "Unused settings" : "Tables missing",
                        notice.toString())));
        return banners;
    }

    private static Feed feed(FeedStatus status, List<Double> rates, OfferedCommands commands) {
        return new Feed(
                commands.complete(status),
                rates,
                status.problem() == null
                        ? List.of()
                        : commands.in(status.problem().message(), status.table()),
                status.gap() == null ? List.of() : commands.in(status.gap().message(), status.table()),
                status.progress() == null ? null : status.progress().describe());
    }

    private static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

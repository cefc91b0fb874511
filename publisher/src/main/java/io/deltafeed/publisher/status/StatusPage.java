package io.deltafeed.publisher.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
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

    /** @param rates from {@link RecentRate} */
    record Feed(FeedStatus status, List<Double> rates) {}

    private record Data(@Nullable String obstacle, List<Feed> feeds) {}

    private StatusPage() {}

    static String json(@Nullable String obstacle, List<Feed> feeds) {
        return Json.MAPPER.writeValueAsString(new Data(obstacle, feeds));
    }

    private static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

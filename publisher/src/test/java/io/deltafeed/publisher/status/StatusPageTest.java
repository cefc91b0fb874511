package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.broker.Loopback;
import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

class StatusPageTest implements StatusServer.Health {
    private static ChromeDriver browser;

    private final AtomicLong now = new AtomicLong(1_700_000_000_000L);
    private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
    private final StatusBoard board =
            new StatusBoard(clock.withZone(ZoneOffset.UTC), (id, stop) -> {}, new PublisherMetrics());
    private final int port = Loopback.freePort();
    private final String address = "http://" + Loopback.HOST + ":" + port + "/";
    private volatile String obstacle;
    private StatusServer server;

    @BeforeAll
    static void startBrowser() {
        browser = Chromium.start();
    }

    @AfterAll
    static void stopBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void serve() {
        server = new StatusServer(Loopback.HOST, port, board, this);
    }

    @AfterEach
    void leave() {
        browser.get("about:blank");
        browser.manage().logs().get("browser");
        server.close();
    }

    @Test
    void showsEachTableWithItsLagAndRateAndTroubleFirst() throws IOException {
        Tracker orders = table("sales.default.orders", Part.LINES, 1204, 1204);
        Tracker rows = table("sales.default.orders", Part.ROWS, 1190, 1204);
        table("sales.default.returns", Part.LINES, 17, 40)
                .failed(ErrorCode.HISTORY_LOST.error("Version 18 has been lost to log retention."));
        for (int step = 0; step < 60; step++) {
            orders.committed(50 + 25 * (step % 7));
            rows.committed(step < 30 ? 0 : 60_000);
            now.addAndGet(5000);
        }

        browser.get(address);
        awaitText("#summary", "2 tables: 1 stopped, 1 behind");

        assertThat(texts(".state")).containsExactly("stopped", "current", "behind");
        assertThat(texts(".version")).containsExactly("17", "1204", "1190");
        assertThat(texts(".lag")).containsExactly("23 versions, 5 min", "none", "14 versions, 5 min");
        assertThat(texts(".rate")).containsExactly("0", "25", "12K");
        assertThat(texts(".problem").get(0))
                .contains("lost to log retention", "deltafeed checkpoint move sales.default.returns");
        assertThat(find("polyline").get(2).getDomAttribute("points"))
                .startsWith("0,20 ")
                .contains("29,20 30,0")
                .endsWith("59,0");
        assertThat(browser.getTitle()).startsWith("1 stopped");
        assertThat((List<?>) browser.executeScript("return performance.getEntriesByType('resource').map(e => e.name)"))
                .isNotEmpty()
                .allMatch(url -> url.toString().startsWith(address));
        assertThat(browser.manage().logs().get("browser")).isEmpty();
        Files.write(Path.of("target/status-page.png"), browser.getScreenshotAs(OutputType.BYTES));

        find("#filter").get(0).sendKeys("RETURNS");
        assertThat(find("tbody")).extracting(WebElement::isDisplayed).containsExactly(true, false, false);
    }

    @Test
    void followsChangesAndSaysWhenThePublisherIsAway() {
        Tracker orders = table("s.d.orders", Part.LINES, 1, 1);
        browser.get(address);
        awaitText(".version", "1");

        orders.at(2, 0);
        awaitText(".version", "2");

        orders.released();
        obstacle = "Kafka does not answer.";
        awaitText("#alert", obstacle);
        awaitText("#summary", "This process owns no table now.");
        assertThat(find("tbody")).isEmpty();

        server.close();
        await().atMost(Duration.ofMinutes(1)).until(() -> texts("#alert").get(0).contains("has not answered since"));

        obstacle = null;
        serve();
        awaitText("#alert", "");
    }

    @Test
    void keepsNamesAndMessagesAsText() {
        String markup = "<img src=x onerror=\"document.title='ran'\">&amp;";
        table(markup, Part.LINES, 1, 2).failed(ErrorCode.UNKNOWN_READER_FEATURE.error(markup));
        obstacle = markup;

        browser.get(address);

        for (String place : List.of(".name", ".message", "#alert")) {
            awaitText(place, markup);
        }
        assertThat(find("img")).isEmpty();
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public String obstacle() {
        return obstacle;
    }

    private Tracker table(String name, Part part, long version, long latest) {
        Tracker tracker = board.track(name, part, "deltafeed." + name + (part == Part.ROWS ? ".rows" : ""));
        tracker.at(version, 0);
        tracker.latest(latest);
        tracker.healthy();
        return tracker;
    }

    private static void awaitText(String selector, String text) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(texts(selector)).containsExactly(text));
    }

    private static List<String> texts(String selector) {
        return find(selector).stream().map(WebElement::getText).toList();
    }

    private static List<WebElement> find(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }
}

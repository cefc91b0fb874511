package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.deltafeed.broker.Loopback;
import io.deltafeed.catalog.Notice;
import io.deltafeed.config.Config;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.Rig;
import io.deltafeed.rows.VersionProgress;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

class StatusPageTest {
    private static final Member OTHER = new Member("other", "publisher-2:8081", null, null, List.of(), null, null);
    private static final String FILE = "/etc/deltafeed/deltafeed.yaml";
    private static ChromeDriver browser;

    /** The chart's clock, which starts five minutes ago. */
    private final AtomicLong now = new AtomicLong(System.currentTimeMillis() - 300_000);

    private final InstantSource clock = () -> Instant.ofEpochMilli(now.get());
    private final StatusBoard board = new StatusBoard(clock.withZone(ZoneOffset.UTC), new PublisherMetrics());
    private final Map<FeedStatus.Id, String> topics = new LinkedHashMap<>();
    private final Map<FeedStatus.Id, Report> ofOther = new HashMap<>();
    private final ProcessStatus status = new ProcessStatus(board, new Surroundings(), () -> "publisher-1:8081");
    private final int port = Loopback.freePort();
    private final String address = "http://" + Loopback.HOST + ":" + port + "/";
    private volatile DeltafeedException kafkaFailure;
    private volatile Slowdown slowdown;
    private StatusServer server;

    @AutoClose
    final DeltaTables logs = new DeltaTables();

    @TempDir
    Path folder;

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
        server = new StatusServer(Loopback.HOST, port, status, new OfferedCommands(Config.parse("{}"), Path.of(FILE)));
    }

    @AfterEach
    void leave() {
        browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("features", List.of()));
        browser.get("about:blank");
        browser.manage().logs().get("browser");
        server.close();
    }

    /** Two publishers, five minutes of work, and a stop. */
    private void aBusyLake() {
        Tracker orders = own("sales.default.orders", Part.LINES, 1204, 1204);
        Tracker rows = own("sales.default.orders", Part.ROWS, 1160, 1204);
        rows.gap(new Gap(
                "LATE_START",
                "The rows started after the table had data. To send the table as it is now, run: "
                        + Remedy.move("sales.default.orders", "snapshot --only rows")));
        FeedStatus.Id returns = configure("sales.default.returns", Part.LINES);
        Problem lost = Problem.of(
                ErrorCode.HISTORY_LOST.error(
                        "Version 18 has been lost to log retention. The earliest version still readable is 31."),
                returns,
                anyLog(),
                17L);
        ofOther.put(returns, new Report(17L, 0, lost, 40L, now.get() - 3 * 86_400_000, 0L, OTHER.id(), null));
        FeedStatus.Id customers = configure("crm.default.customers", Part.LINES);
        for (long step = 0; step < 60; step++) {
            orders.committed(50 + 25 * (step % 7));
            rows.committed(step < 30 ? 0 : 60_000);
            rows.at(1160 + Math.max(0, step - 29), 0);
            ofOther.put(customers, new Report(88L, 0, null, 88L, null, 40 * step + step % 2 * 10, OTHER.id(), null));
            status.hear(ofOther, List.of(OTHER));
            now.addAndGet(5000);
        }
    }

    @Test
    void showsEveryPublishersTablesWithTroubleFirst() throws IOException {
        aBusyLake();

        browser.get(address);

        awaitText("#summary", "3 tables: 1 stopped, 1 behind, 1 current; 1 not whole");
        assertThat(texts(".state")).containsExactly("stopped", "behind", "current", "current");
        assertThat(texts(".version")).containsExactly("17", "1190", "1204", "88");
        assertThat(texts(".lag")).containsExactly("23 versions, 3 d", "14 versions, 5 min", "none", "none");
        assertThat(texts(".rate")).containsExactly("0", "12K", "25", "10");
        assertThat(texts(".owner"))
                .containsExactly("publisher-2:8081", "publisher-1:8081", "publisher-1:8081", "publisher-2:8081");
        assertThat(find("polyline").get(1).getDomAttribute("points"))
                .startsWith("0,20 ")
                .contains("29,20 30,0")
                .endsWith("59,0");
        assertThat(browser.getTitle()).isEqualTo("1 stopped, 1 not whole · deltafeed");
        assertThat((List<?>) browser.executeScript("return performance.getEntriesByType('resource').map(e => e.name)"))
                .isNotEmpty()
                .allMatch(url -> url.toString().startsWith(address));
        assertThat(browser.manage().logs().get("browser")).isEmpty();
        resize(1240, 720);
        Files.write(Path.of("target/status-page.png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void aRemedysCommandCanBeCopied() {
        aBusyLake();
        browser.get(address);
        awaitText("#summary", "3 tables: 1 stopped, 1 behind, 1 current; 1 not whole");
        String command = "deltafeed checkpoint move sales.default.returns --to ";
        String earliest = command + "earliest --config " + FILE;
        assertThat(texts(".problem .command code")).containsExactly(command + "snapshot --config " + FILE, earliest);
        assertThat(texts(".problem .message").get(0)).contains(earliest);

        find(".command button").get(1).click();
        filter().sendKeys(Keys.chord(Keys.CONTROL, "v"));

        assertThat(filter().getDomProperty("value")).isEqualTo(earliest);
    }

    @Test
    void rowsThatAreNotWholeShowTheirReasonAndItsRemedy() {
        own("s.d.whole", Part.ROWS, 1, 1);
        String command = Remedy.move("s.d.late", "snapshot --only rows");
        Tracker late = own("s.d.late", Part.ROWS, 9, 9);
        late.gap(new Gap("LATE_START", "They began at version 7. Run: " + command + "."));
        browser.get(address);

        awaitText("#summary", "2 tables: 2 current; 1 not whole");
        assertThat(browser.getTitle()).isEqualTo("1 not whole · deltafeed");
        assertThat(texts(".name")).containsExactly("s.d.late", "s.d.whole");
        assertThat(texts(".gap").get(0)).startsWith("Not whole: LATE_START They began at version 7.");
        assertThat(texts(".gap .command code")).containsExactly(command + " --config " + FILE);
        type("not whole");
        assertThat(texts(".name")).containsExactly("s.d.late");

        late.gap(null);
        awaitText("#summary", "2 tables: 2 current");
    }

    @Test
    void onAPhoneNothingIsOutOfSight() throws IOException {
        aBusyLake();
        own("s.d." + "a_very_long_name".repeat(8), Part.LINES, 1_234_567, 7_654_321);
        status.setRejection(
                "/etc/deltafeed/a/long/path/without/any/space/deltafeed.yaml, line 3: 'prot' is not a known key.");
        resize(390, 844);

        browser.get(address);

        awaitText("#summary", "4 tables: 1 stopped, 2 behind, 1 current; 1 not whole");
        assertThat(outOfSight(390)).isEmpty();
        assertThat(find(".version, .lag, .rate, .owner")).hasSize(20).allMatch(WebElement::isDisplayed);
        Files.write(Path.of("target/status-page-phone.png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @ParameterizedTest
    @CsvSource({"1240, light", "390, light", "1240, dark"})
    void showsProgressAndPauses(int width, String scheme) throws IOException {
        Tracker backfill = own("sales.default.orders", Part.ROWS, 1203, 1204);
        Tracker sorting = own("sales.default.items", Part.ROWS, 76, 80);
        sorting.at(77, 0);
        sorting.within(new VersionProgress(78, false, 0, OptionalDouble.of(0.6)));
        for (int second = 1; second <= 300; second++) {
            now.addAndGet(1000);
            backfill.committed(20_000);
            backfill.within(new VersionProgress(1204, true, second / 720.0, OptionalDouble.empty()));
        }
        pauseElsewhere("crm.default.customers", Duration.ofHours(2));
        pauseElsewhere("crm.default.leads", Duration.ofDays(5));
        own("crm.default.regions", Part.LINES, 3, 3);
        resize(width, width < 500 ? 1100 : 660);
        emulate(scheme);

        browser.get(address);

        awaitText("#summary", "5 tables: 2 paused, 2 behind, 1 current; 1 with history at risk");
        assertThat(browser.getTitle()).isEqualTo("1 with history at risk · deltafeed");
        assertThat(texts(".state")).containsExactly("paused", "behind", "behind", "paused", "current");
        assertThat(texts(".progress:not([hidden])"))
                .map(String::toLowerCase)
                .containsExactly("snapshot 41%, 20,000 records/s, 7 min left", "backlog 25%, sorting 60%");
        assertThat(find(".progress:not([hidden]) progress"))
                .map(WebElement::getAriaRole, WebElement::getAccessibleName, bar -> bar.getDomProperty("value"))
                .containsExactly(
                        tuple("progressbar", "sales.default.orders rows: snapshot", "0.4166"),
                        tuple("progressbar", "sales.default.items rows: sorting", "0.6"));
        assertThat(texts(".pause:not([hidden])"))
                .satisfiesExactly(
                        atRisk -> assertThat(atRisk)
                                .startsWith("History at risk: Its unpublished history can be cleaned from 20")
                                .contains("Remove 'paused: true'"),
                        safe -> assertThat(safe)
                                .startsWith("Paused: Its unpublished history")
                                .endsWith(" UTC."));
        assertThat(outOfSight(width)).isEmpty();
        assertThat(browser.manage().logs().get("browser")).isEmpty();
        Files.write(
                Path.of("target/status-page-progress-" + width + "-" + scheme + ".png"),
                browser.getScreenshotAs(OutputType.BYTES));

        type("at risk");
        assertThat(texts(".name")).containsExactly("crm.default.leads");
        type("orders");
        backfill.within(null);
        backfill.at(1204, 0);
        awaitText(".state", "current");
        assertThat(find("progress")).singleElement().matches(bar -> !bar.isDisplayed());
    }

    @Test
    void aThousandTablesCanBeFilteredAndKeepTheirHeadersInView() {
        for (int table = 0; table < 1000; table++) {
            for (Part part : Part.values()) {
                Problem problem =
                        table == 777 && part == Part.LINES ? new Problem("LOG_CORRUPT", "Broken.", false) : null;
                ofOther.put(
                        configure("lake.default.t" + table, part),
                        new Report(5L, 0, problem, 5L, null, 0L, OTHER.id(), null));
            }
        }
        status.hear(ofOther, List.of(OTHER));
        browser.get(address);
        awaitText("#summary", "1,000 tables: 1 stopped, 999 current");
        assertThat(find(".name").get(0).getText()).isEqualTo("lake.default.t777");
        assertThat(find(".lag").get(0).getText()).isEqualTo("unknown");
        assertThat(texts("#shown").get(0)).contains("first 200 of 2,000");

        find("#more").get(0).click();
        assertThat(find("tbody")).hasSize(400);
        assertThat(List.of(topOf("tbody"), topOf("#summary"), topOf("th")))
                .satisfiesExactly(
                        firstRow -> assertThat(firstRow).isLessThan(-5000),
                        summary -> assertThat(summary).isBetween(0.0, 100.0),
                        heading -> assertThat(heading).isBetween(0.0, 100.0));

        for (String words : List.of("STOPPED", "log_corrupt", "t777")) {
            type(words);
            assertThat(texts(".name")).containsExactly("lake.default.t777", "lake.default.t777");
        }
        type("t999 rows");
        assertThat(texts(".topic")).containsExactly("deltafeed.lake.default.t999.rows");
        type("nonsense");
        assertThat(find("tbody")).isEmpty();
        assertThat(texts("#shown")).containsExactly("Nothing matches “nonsense”.");
    }

    @Test
    void followsChangesAndClaimsNothingOnceThePublisherHasEnded() {
        Tracker orders = own("s.d.orders", Part.LINES, 1, 1);
        browser.get(address);
        awaitText(".version", "1");
        assertThat(browser.getTitle()).isEqualTo("deltafeed");

        orders.at(2, 0);
        awaitText(".version", "2");

        kafkaFailure = ErrorCode.KAFKA_UNAVAILABLE.error("Kafka does not answer.");
        awaitText("#banners", "Not ready: Kafka does not answer.");
        awaitText("#summary", "1 table: 1 retrying");
        assertThat(browser.getTitle()).startsWith("1 retrying");

        kafkaFailure = null;
        status.setRejection("line 3");
        awaitText(
                "#banners", "Configuration rejected: publisher-1:8081 goes on with its earlier configuration. line 3");
        assertThat(browser.getTitle()).startsWith("Configuration rejected");

        status.setRejection(null);
        slowdown = Slowdown.SLOW_LINK;
        awaitText("#banners", "Kafka is slow: publisher-1:8081: SLOW_LINK: " + Slowdown.SLOW_LINK.message());

        slowdown = null;
        status.setRestartPending(List.of("kafka", "publisher.name"));
        awaitText(
                "#banners",
                "Restart pending: publisher-1:8081 keeps its earlier kafka, publisher.name until it is restarted."
                        + " The rest of its file is in use.");

        server.close();
        awaitText("#summary", "State unknown");
        assertThat(texts("#banners").get(0)).contains("has not answered since");
        assertThat(browser.getTitle()).startsWith("No answer");

        status.setRestartPending(List.of());
        serve();
        awaitText("#summary", "1 table: 1 current");
        assertThat(find("#banners *")).isEmpty();
    }

    @Test
    void theKeysScrollTheListAtOnceAndAfterAClickOnTheHeader() {
        IntStream.range(100, 200).forEach(table -> own("s.d.t" + table, Part.LINES, 1, 1));
        browser.get(address);
        awaitText("#summary", "100 tables: 100 current");
        double top = topOf("tbody");

        new Actions(browser).sendKeys(Keys.END).perform();
        await().until(() -> topOf("footer") < browser.manage().window().getSize().height);

        find("h1").get(0).click();
        new Actions(browser).sendKeys(Keys.HOME).perform();
        await().until(() -> topOf("tbody") == top);

        new Actions(browser).sendKeys(Keys.PAGE_DOWN).perform();
        await().until(() -> topOf("tbody") < -200);
        assertThat(topOf("th")).isGreaterThan(topOf("#summary")).isLessThan(100);
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "dark"})
    void aStaleListKeepsTheContrastThatTextNeeds(String scheme) throws IOException {
        aBusyLake();
        emulate(scheme);
        // At this scale the strokes of small letters have pixels of their full colour.
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 1240, "height", 800, "deviceScaleFactor", 2, "mobile", false));
        browser.get(address);
        await().until(() -> !find(".topic").isEmpty());
        server.close();
        awaitText("#summary", "State unknown");

        Files.write(Path.of("target/status-page-stale-" + scheme + ".png"), browser.getScreenshotAs(OutputType.BYTES));
        for (String text : List.of(".topic", ".state", ".problem .message", "[data-state=current] .state")) {
            assertThat(contrastOf(find(text).get(0))).as(text).isGreaterThan(4.5);
        }
    }

    /** WCAG's ratio between the lightest and the darkest pixel, of an element that is all grey. */
    private static double contrastOf(WebElement element) throws IOException {
        BufferedImage image = ImageIO.read(new ByteArrayInputStream(element.getScreenshotAs(OutputType.BYTES)));
        DoubleSummaryStatistics luminance = Arrays.stream(
                        image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .mapToDouble(pixel -> Math.pow(((pixel >> 8 & 255) / 255.0 + 0.055) / 1.055, 2.4))
                .summaryStatistics();
        return (luminance.getMax() + 0.05) / (luminance.getMin() + 0.05);
    }

    @Test
    void keepsNamesAndMessagesAsText() {
        String markup = "<img src=x onerror=\"document.title='ran'\">&amp;";
        own(markup, Part.LINES, 1, 2).failed(ErrorCode.UNKNOWN_READER_FEATURE.error(markup));
        kafkaFailure = ErrorCode.KAFKA_UNAVAILABLE.error(markup);

        browser.get(address);

        for (String place : List.of(".name", ".problem .message", "#banners span")) {
            awaitText(place, markup);
        }
        assertThat(find("img")).isEmpty();
    }

    private FeedStatus.Id configure(String name, Part part) {
        FeedStatus.Id id = new FeedStatus.Id(name, part);
        topics.put(id, "deltafeed." + name + (part == Part.ROWS ? ".rows" : ""));
        return id;
    }

    private Tracker own(String name, Part part, long version, long latest) {
        configure(name, part);
        Tracker tracker = board.track(name, part, anyLog());
        tracker.at(version, 0);
        tracker.latest(latest);
        tracker.healthy();
        return tracker;
    }

    private void pauseElsewhere(String name, Duration age) {
        long since = now.get() - age.toMillis();
        Pause pause = new Pause(since, Duration.ofDays(7).toMillis(), null);
        ofOther.put(
                configure(name, Part.LINES),
                new Report(40L, 0, null, 52L, since, 0L, OTHER.id(), null, null, pause, null));
        status.hear(ofOther, List.of(OTHER));
    }

    private static List<?> outOfSight(int width) {
        return (List<?>) browser.executeScript("""
                return [...document.querySelectorAll('body *')]
                    .filter(e => e.getBoundingClientRect().right > arguments[0] || e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0)
                    .map(e => e.tagName + '.' + e.className)""", width);
    }

    private static void emulate(String colorScheme) {
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    private DeltaTable anyLog() {
        return logs.open(Rig.filesAt(folder));
    }

    private static void resize(int width, int height) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 500));
    }

    private static double topOf(String selector) {
        return ((Number) browser.executeScript(
                        "return document.querySelector(arguments[0]).getBoundingClientRect().top", selector))
                .doubleValue();
    }

    private static WebElement filter() {
        return find("#filter").get(0);
    }

    private static void type(String words) {
        filter().sendKeys(Keys.chord(Keys.CONTROL, "a"), words);
    }

    private static void awaitText(String selector, String text) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreException(StaleElementReferenceException.class)
                .untilAsserted(() -> assertThat(texts(selector)).containsExactly(text));
    }

    private static List<String> texts(String selector) {
        return find(selector).stream().map(WebElement::getText).toList();
    }

    private static List<WebElement> find(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }

    private final class Surroundings implements ProcessStatus.Surroundings {
        @Override
        public Slowdown slowdown() {
            return slowdown;
        }

        @Override
        public Map<FeedStatus.Id, String> topics() {
            return topics;
        }

        @Override
        public List<Notice> notices() {
            return List.of();
        }

        @Override
        public boolean isLive() {
            return true;
        }

        @Override
        public String obstacle() {
            return kafkaFailure == null ? null : kafkaFailure.getMessage();
        }

        @Override
        public DeltafeedException kafkaFailure() {
            return kafkaFailure;
        }

        @Override
        public DeltafeedException rowsFailure() {
            return null;
        }

        @Override
        public boolean belongsToAnother(FeedStatus.Id id) {
            return false;
        }
    }
}

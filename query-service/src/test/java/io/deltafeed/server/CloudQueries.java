package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Three tables of the corpus in a cloud, held to the same tables on disk. An upload loses file times, so none is compared. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CloudQueries {
    private static final List<String> TABLES = List.of("orders", "no-cdf", "cdf-toggled");

    private Client disk;
    private Client cloud;

    /** @param storage the configuration's section, or empty for the cloud's usual credentials */
    record Copy(String location, String storage) {}

    /** A folder with the same tables as this one. */
    abstract Copy copyOf(Path tables, Path scratch) throws Exception;

    @BeforeAll
    void serve(@TempDir Path tables, @TempDir Path scratch) throws Exception {
        String[] onDisk =
                TABLES.stream().map(name -> table(Corpus.unpack(name, tables))).toArray(String[]::new);
        Copy copy = copyOf(tables, scratch);
        String[] inCloud = TABLES.stream()
                .map(name -> table(name, copy.location() + "/" + name, "historyShared: true"))
                .toArray(String[]::new);
        disk = TestServer.shared()
                .serve(copy.storage() + "shares:\n" + share("lake", onDisk) + share("cloud", inCloud));
        cloud = disk.in("cloud");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "delta"})
    void theChangeFeed(String format) {
        assertAsOnDisk(client -> client.capable("responseformat=" + format).changes("orders", "startingVersion=0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "delta"})
    void dataChanges(String format) {
        assertAsOnDisk(client -> client.capable("responseformat=" + format)
                .query("orders", Map.of("startingVersion", 2, "endingVersion", 9)));
    }

    @Test
    void aTableWithoutAFeedHasOnlyDataChanges() {
        assertThat(cloud.changes("no-cdf", "startingVersion=0").invalid()).contains("delta.enableChangeDataFeed");
        assertAsOnDisk(client -> client.query("no-cdf", Map.of("startingVersion", 0)));
    }

    @Test
    void aRangeThroughTheVersionThatTurnsTheFeedOffIsRefused() {
        assertThat(cloud.changes("cdf-toggled", "startingVersion=2&endingVersion=6")
                        .invalid())
                .contains("version 5");
        assertAsOnDisk(client -> client.changes("cdf-toggled", "startingVersion=2&endingVersion=4"));
    }

    @Test
    void anEndAfterTheLatestIsCapped() {
        assertThat(cloud.changes("orders", "startingVersion=9&endingVersion=1000")
                        .ids())
                .isNotEmpty()
                .isEqualTo(disk.changes("orders", "startingVersion=9&endingVersion=11")
                        .ids());
    }

    @Test
    void anEndBeforeTheStartIsRefused() {
        assertThat(cloud.changes("orders", "startingVersion=3&endingVersion=2").invalid())
                .contains("before");
        assertThat(cloud.query("orders", Map.of("startingVersion", 3, "endingVersion", 2))
                        .invalid())
                .contains("before");
    }

    private void assertAsOnDisk(Function<Client, Reply> request) {
        Reply expected = request.apply(disk);
        Reply actual = request.apply(cloud);
        assertThat(actual.version()).isEqualTo(expected.version());
        assertThat(actual.kinds()).isEqualTo(expected.kinds());
        assertThat(actual.ids()).isNotEmpty().isEqualTo(expected.ids());
        for (int i = 0; i < actual.files().size(); i++) {
            assertThat(download(actual.files().get(i)))
                    .isEqualTo(download(expected.files().get(i)));
        }
    }

    private static byte[] download(JsonNode file) {
        String url = (file.has("url") ? file.get("url") : file.findValue("path")).asString();
        return Client.anonymous().get(url).ok().response().body();
    }
}

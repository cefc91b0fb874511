package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Start;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TrackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
    private Path lake;
    private Path file;

    @BeforeEach
    void choosePlaces(@TempDir Path folder) {
        lake = folder.resolve("my lake");
        file = folder.resolve("deltafeed.yaml");
    }

    @Test
    void publishesFromASnapshotWhereTheFeedDoesNotReachVersionZero() {
        List.of("orders", "cdf-toggled", "cleaned-log", "no-cdf").forEach(name -> Corpus.unpack(name, lake));

        assertThat(init(lake, "--kafka", "127.0.0.1:9092").status()).isZero();

        assertThat(publishing("orders").from()).isEqualTo(Start.EARLIEST);
        assertThat(List.of("cdf-toggled", "cleaned-log", "no-cdf"))
                .allMatch(name -> publishing(name).from() == Start.SNAPSHOT);
        assertThat(publishing("cdf-toggled").feed()).isEqualTo(Feed.CHANGES);
        assertThat(publishing("no-cdf").feed()).isEqualTo(Feed.AUTO);
    }

    @Test
    void theFileIsPrivateAndItsSecretsAreFreshAndNotPrinted() throws IOException {
        TestLog.create(lake);
        Result result = init(lake);
        Config first = Config.load(file);

        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(result.toString())
                .doesNotContain(first.signingKey().orElseThrow().value());
        Files.delete(file);
        init(lake);
        assertThat(Config.load(file).signingKey()).isNotEqualTo(first.signingKey());
        assertThat(Config.load(file).access()).isNotEqualTo(first.access());
    }

    @Test
    void anyFolderNameGivesItsOwnValidNameAndKeepsItsLocation() {
        List<Path> tables = List.of(
                        "sales.db/orders",
                        "sales/Orders",
                        "a b",
                        "a.b",
                        "null",
                        "x: #y",
                        "${HOME}",
                        "it's \"100%\"",
                        "-",
                        "eu/west/t")
                .stream()
                .map(lake::resolve)
                .toList();
        tables.forEach(TestLog::create);
        TestLog.create(lake.resolve(".trash/old"));

        assertThat(init(lake, "--kafka", "[::1]:9092").status()).isZero();

        List<TableConfig> configured = Config.load(file).tables();
        assertThat(configured)
                .extracting(table -> Path.of(table.location()))
                .containsExactlyInAnyOrderElementsOf(tables);
        assertThat(configured)
                .extracting(table -> table.name().toString())
                .contains("lake.sales.Orders", "lake.sales.orders_2", "lake.default.a_b_2", "lake.eu_west.t");
    }

    @Test
    void takesATableOrItsLogAsTheLocation() {
        Path orders = Corpus.unpack("orders", lake);

        assertThat(init(orders + "/_delta_log/").out()).startsWith("lake.default.orders: version ");
        assertThat(Config.load(file).tables())
                .singleElement()
                .matches(table -> table.publish().isEmpty());
    }

    @Test
    void namesAndLeavesOutATableThatCannotBeRead() {
        TestLog.create(lake.resolve("good"));
        TestLog.create(lake.resolve("future")).commit(TestLog.protocolWith("teleport"));

        Result result = init(lake);

        assertThat(result.err()).contains("Left out " + lake.resolve("future"), "teleport");
        assertThat(Config.load(file).tables()).hasSize(1);
    }

    @Test
    void survivesALinkBackToItsOwnFolder() throws IOException {
        TestLog.create(lake.resolve("orders"));
        Files.createSymbolicLink(lake.resolve("again"), lake);

        assertThat(init(lake).status()).isZero();
        assertThat(Config.load(file).tables()).hasSize(1);
    }

    @Test
    void overwritesNothingAndWritesNothingOnAMistake() throws IOException {
        assertThat(init(lake))
                .matches(result -> result.status() == 1 && result.err().contains("no Delta table"));
        TestLog.create(lake);
        assertThat(init(lake, "--kafka", "localhost"))
                .matches(result -> result.status() == 2 && result.err().contains("HOST:PORT"));
        assertThat(file).doesNotExist();

        Files.writeString(file, "mine");
        assertThat(init(lake).status()).isEqualTo(2);
        assertThat(file).hasContent("mine");
    }

    @Test
    void writesRowsWithTheGivenKeysOrElseRowIdsWhereThereIsNoFeed() throws IOException {
        List.of("orders", "row-tracking").forEach(name -> Corpus.unpack(name, lake));
        TrackedTables.unpack("tracked-vectors", lake);

        assertThat(Commands.run("init", lake, "--config", file, "--kafka", "127.0.0.1:9092", "--keys", "ID, customer")
                        .out())
                .containsPattern("orders: .*; keyed by ID, customer")
                .containsPattern("tracked-vectors: .*; it lacks a column of --keys; keyed by _row_id");

        assertThat(Stream.of("orders", "row-tracking", "tracked-vectors")
                        .map(name -> publishing(name).rows().orElseThrow().keys()))
                .containsExactly(List.of("ID", "customer"), List.of(), List.of("_row_id"));
        assertThat(Stream.of("orders", "row-tracking", "tracked-vectors")
                        .map(name -> publishing(name).feed()))
                .containsExactly(Feed.AUTO, Feed.CHANGES, Feed.AUTO);
        Files.delete(file);
        assertThat(init(lake, "--keys", "idd").err()).contains("No table there has all the columns of --keys");
    }

    private Result init(Object location) {
        return Commands.run("init", location, "--config", file);
    }

    private Result init(Object location, String option, String value) {
        return Commands.run("init", location, "--config", file, option, value);
    }

    private PublishConfig publishing(String table) {
        return Config.load(file)
                .table("lake.default." + table)
                .orElseThrow()
                .publish()
                .orElseThrow();
    }
}

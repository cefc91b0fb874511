package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.deltafeed.config.Config;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process shows of {@code deltafeed changes}, and the manual's Python clients. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class ChangesProcessTest {
    @TempDir
    Path folder;

    private RandomTable table;
    private DeltafeedProcess.Launcher deltafeed;

    @BeforeEach
    void write() throws IOException {
        table = new RandomTable(folder.resolve("lake/orders"), 1);
        table.append(3);
        deltafeed = DeltafeedProcess.in(folder);
        Path bin = Files.createDirectory(folder.resolve("bin"));
        String command = deltafeed.command().stream().collect(joining("' '", "#!/bin/sh\nexec '", "' \"$@\"\n"));
        Files.setPosixFilePermissions(
                Files.writeString(bin.resolve("deltafeed"), command), PosixFilePermissions.fromString("rwx------"));
        deltafeed.env("PATH", bin + ":" + System.getenv("PATH"));
    }

    private Result shell(String script) {
        try (DeltafeedProcess shell = deltafeed.startProgram(List.of("bash", "-o", "pipefail", "-c", script))) {
            return shell.awaitExit();
        }
    }

    @Test
    void aClosedPipeEndsItQuietlyAndAFullDiskDoesNotAndNeitherMovesThePosition() {
        table.append(5000);

        Result head = shell("deltafeed changes lake/orders --position-file p | head -n 1");
        Result full = shell("deltafeed changes lake/orders --position-file p > /dev/full");

        assertThat(head.status()).isZero();
        assertThat(head.out()).hasLineCount(1);
        assertThat(head.err().lines()).allMatch(line -> line.contains("Reading "));
        assertThat(full.status()).isOne();
        assertThat(full.err()).contains("Cannot write the output");
        assertThat(deltafeed
                        .run("changes", "lake/orders", "--position-file", "p")
                        .out()
                        .lines()
                        .count())
                .isGreaterThan(4500);
    }

    @Test
    void aConfiguredNameWinsOverAFolderAndATerminalGetsWords() throws IOException {
        Corpus.unpack("orders", folder);
        Files.writeString(
                folder.resolve("deltafeed.yaml"),
                "shares: [{name: s, schemas: [{name: d, tables: [{name: orders, location: orders, policy: {exclude: [customer]}}]}]}]");

        Result result = shell("TERM=xterm script -qec 'deltafeed changes orders --to 3' /dev/null");

        assertThat(result.out())
                .contains("s.d.orders  v3    row  update    id=2 amount=20.00 ", "status: new -> paid")
                .doesNotContain("customer");
    }

    @Test
    void followingOutlastsAnOutageAndASignalRepeatsNothing() {
        try (S3Server s3 = S3Server.start()) {
            deltafeed
                    .env("AWS_ENDPOINT_URL", s3.endpoint().toString())
                    .env("AWS_REGION", "us-east-1")
                    .env("AWS_ACCESS_KEY_ID", S3Server.ACCESS_KEY)
                    .env("AWS_SECRET_ACCESS_KEY", S3Server.SECRET_KEY);
            String location = s3.upload(table.root(), "orders");
            try (DeltafeedProcess follower = deltafeed.start("changes", location, "--follow", "--position-file", "p")) {
                follower.awaitOutput("\"version\":1,");
                s3.stop();
                follower.awaitOutput("Trying again");
                table.append(2);
                s3.upload(table.root(), "orders");
                s3.resume();
                follower.awaitOutput("\"version\":2,");

                Result result = follower.terminate();
                assertThat(result.status()).isZero();
                assertThat(result.out()).hasLineCount(5);
            }
            table.append(4);
            s3.upload(table.root(), "orders");
            assertThat(deltafeed
                            .run("changes", location, "--position-file", "p")
                            .out())
                    .hasLineCount(4);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"changes-command.md", "rows-over-http.md"})
    void theManualsClientFollowsATableAndKeepsItsPlace(String page) throws IOException {
        assumeTrue(shell("command -v python3").status() == 0, "It needs Python.");
        List<String> python = List.of("python3", "-c", sample(page, "python", ""));

        try (QueryService service = QueryService.start(Config.parse(
                "port: 0\nshares: [{name: s, schemas: [{name: d, tables: [{name: t, location: '%s', historyShared: true, accessModes: [rows]}]}]}]"
                        .formatted(table.root())))) {
            deltafeed
                    .env("TABLE", service.config().server().endpointUrl() + "/shares/s/schemas/d/tables/t")
                    .env("TOKEN", "any")
                    .env("no_proxy", "*");
            try (DeltafeedProcess first = deltafeed.startProgram(python)) {
                first.awaitOutput("^r .*'id': 2");
                table.append(1);
                first.awaitOutput("^c .*'id': 3");
                await().until(() -> placeKept().contains("\"version\":2,"));
                assertThat(first.kill().out().split("\n", -1)).hasSize(4 + 1);
            }
            table.append(1);
            try (DeltafeedProcess second = deltafeed.startProgram(python)) {
                second.awaitOutput("^c .*'id': 4");
                assertThat(second.kill().out()).startsWith("c ").doesNotContain("'id': 3");
            }

            Files.move(table.root(), folder.resolve("dropped"));
            RandomTable other = new RandomTable(table.root(), 2);
            IntStream.range(0, 5).forEach(i -> other.append(1));
            try (DeltafeedProcess third = deltafeed.startProgram(python)) {
                Result result = third.awaitExit();
                assertThat(result.status()).isOne();
                assertThat(result.out()).isEmpty();
                assertThat(result.err()).contains("has been replaced", "snapshot");
            }
        }
    }

    /** The limit on a file's size ends a write in the middle of a line, as a kill or a full disk may. */
    @Test
    void theManualsRecipeGivesWholeLinesAfterARunThatWasCutShort() throws IOException {
        table.append(2000);
        String recipe = sample("changes-command.md", "sh", ">> orders.jsonl");
        Path output = folder.resolve("orders.jsonl");

        assertThat(shell("ulimit -f 100; " + recipe).status()).isNotZero();
        assertThat(output).content().isNotEmpty().doesNotEndWith("\n");
        assertThat(shell(recipe).status()).isZero();

        assertThat(ChangesCommandTest.parse(Files.readString(output)).stream()
                        .map(event -> event.at("/after/id").asLong())
                        .collect(toSet()))
                .isEqualTo(table.rows().keySet());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tables: [{name: orders, location: lake/orders}] | tables: [{name: orders, location: lake/orders, policy: {where: id < 0}}] | changed the policy
            tables: [{name: orders, location: lake/orders}] | tables: [] | no longer has
            discover: {location: lake} | discover: {location: lake, defaults: {policy: {where: id < 0}}} | changed the policy
            discover: {location: lake} | discover: {location: lake, exclude: [orders]} | no longer has
            discover: {location: lake} | discover: {location: lake}, tabels: [], tables: [{name: orders, policy: {where: id < 0}}] | changed the policy
            """)
    void aFollowerEndsWhenItsTableMayNoLongerLeaveAsBefore(String before, String after, String cause)
            throws IOException {
        String schema = "shares: [{name: s, schemas: [{name: d, %s}]}]\n";
        Path file = Files.writeString(folder.resolve("deltafeed.yaml"), schema.formatted(before));
        try (DeltafeedProcess follower = deltafeed.start("changes", "orders", "--follow", "--verbose")) {
            follower.awaitOutput("\"version\":1,");
            Files.writeString(file, schema.formatted(before) + "port: 1");
            follower.awaitOutput("Reloaded");
            table.append(1);
            follower.awaitOutput("\"version\":2,");

            Files.writeString(file, schema.formatted(after));

            Result result = follower.awaitExit();
            assertThat(result.status()).isNotZero();
            assertThat(result.err()).contains(cause);
        }
    }

    @Test
    void aLongRunEndsAtANewPolicyThoughTheFileIsRejected() throws Exception {
        table.append(50_000);
        String yaml = "shares: [{name: s, schemas: [{name: d, tables: [{name: orders, location: lake/orders%s}]}]}]\n";
        Path file = Files.writeString(folder.resolve("deltafeed.yaml"), yaml.formatted(""));
        String slowReader =
                "deltafeed changes orders --from 0 | { head -n 1; until [ -e go ]; do sleep 0.1; done; wc -l; }";
        try (DeltafeedProcess run = deltafeed.startProgram(List.of("bash", "-o", "pipefail", "-c", slowReader))) {
            run.awaitOutput("\"version\":1,");
            Files.writeString(file, yaml.formatted(", policy: {where: id < 0}") + "prot: 1");
            run.awaitOutput("stays in use");
            Files.createFile(folder.resolve("go"));

            Result result = run.awaitExit();
            assertThat(result.status()).isOne();
            assertThat(result.err()).contains("changed the policy");
        }
    }

    /** The first block in that language that has the text. */
    private static String sample(String page, String language, String text) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(text))
                .findFirst()
                .orElseThrow();
    }

    private String placeKept() throws IOException {
        Path ofCommand = folder.resolve("orders.position");
        return Files.exists(ofCommand)
                ? Files.readString(ofCommand)
                : new String(Base64.getUrlDecoder().decode(Files.readString(folder.resolve("orders.cursor"))), UTF_8);
    }
}

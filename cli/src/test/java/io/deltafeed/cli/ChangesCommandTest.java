package io.deltafeed.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.RepeatedKeyTable;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.ShiftingTable;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TrackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ChangesCommandTest {
    @TempDir
    Path folder;

    private static Result changes(Object table, Object... options) {
        return Commands.run(
                Stream.concat(Stream.of("changes", table), Stream.of(options)).toArray());
    }

    private static List<JsonNode> events(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        return parse(result.out());
    }

    static List<JsonNode> parse(String lines) {
        return lines.lines()
                .<JsonNode>map(line -> ((ObjectNode) Json.MAPPER.readTree(line)).without("ts_ms"))
                .toList();
    }

    private static String versions(Result result) {
        return events(result).stream()
                .map(event -> event.at("/source/version").toString())
                .distinct()
                .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            orders | --json | 11
            orders | --to 4 | 4
            orders | --from 2 --to 4 | 2 3 4
            orders | --from 11 --to 99 | 11
            orders | --from 11 --to LATEST | 11
            orders | --from 2024-01-01T00:01:30 --to 2024-01-01T01:03:30+01:00 | 2 3
            orders | --from earliest --to 2 | 1 2
            orders | --from snapshot --to 4 | 4
            orders | --from 3 --to 4 --follow | 3 4
            orders | --from 3 --to 2024-01-01T00:04:30 --follow | 3 4
            orders | --from latest | ''
            orders | --from 12 | ''
            """)
    void printsTheVersionsThatWereAskedForAndNothingElse(String table, String options, String versions) {
        Result result = changes(Corpus.unpack(table, folder) + "/_delta_log/", (Object[]) options.split(" "));

        assertThat(versions(result)).isEqualTo(versions);
        assertThat(events(result))
                .allMatch(event -> event.at("/source/table").asString().equals("lake.default." + table));
        assertThat(result.err().lines()).allMatch(line -> line.contains("Reading "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            orders | --from 13 | 2 | after the latest version, 11
            orders | --from 4 --to 3 | 2 | ends before its start
            orders | --from yesterday | 2 | --from must be
            orders | --to snapshot | 2 | --to must be
            orders | --keys number | 1 | is not among
            no-cdf | --from 0 --feed changes | 1 | use --feed auto
            orders | --unchanged skip | 2 | needs keys
            cleaned-log | --from 0 | 1 | still readable is 4
            """)
    void refusesBeforeItPrintsOrStoresAnything(String table, String options, int status, String cause) {
        Path position = folder.resolve("position");
        Result result = changes(
                Corpus.unpack(table, folder),
                Stream.concat(Stream.of(options.split(" ")), Stream.of("--position-file", position))
                        .toArray());

        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).contains(cause);
        assertThat(result.out()).isEmpty();
        assertThat(position).doesNotExist();
    }

    @Test
    void withoutAStartItPassesOverCommitsWithoutEvents() throws IOException {
        PeopleTable people = new PeopleTable(folder.resolve("people"), 1);
        assertThat(changes(people.root()))
                .matches(result -> result.status() == 0 && result.err().contains("No commit"));
        people.append(3);
        people.append(3);
        people.addColumn("more");

        assertThat(versions(changes(people.root()))).isEqualTo("2");
        assertThat(versions(changes("t", "--config", save("location: people, policy: {where: id < 3}"))))
                .isEqualTo("1");
    }

    @Test
    void aTableWithoutAFeedIsReadInTheBestWayThatItAllows() {
        Path plain = Corpus.unpack("no-cdf", folder);
        Result copies = changes(plain);
        Result keyed = changes(plain, "--keys", "id");
        Result tracked = changes(TrackedTables.unpack("tracked-rewrites", folder), "--from", "earliest");

        assertThat(copies.err()).contains("change feed is off", "only copied");
        assertThat(events(copies)).hasSize(7);
        assertThat(keyed.err()).contains("paired by id");
        assertThat(events(keyed))
                .singleElement()
                .matches(event -> event.at("/before/id").asInt() == 2);
        assertThat(tracked.err()).contains("paired by _row_id");
        assertThat(events(tracked))
                .anyMatch(event -> event.path("op").asString().equals("u")
                        && event.at("/after/_row_id").isNumber());
    }

    @Test
    void aFeedThatWasOffInBetweenIsNeverPassedOverInSilence() {
        Path table = Corpus.unpack("cdf-toggled", folder);
        Result stopped = changes(table, "--from", 3);

        assertThat(changes(table, "--from", "earliest").err()).contains("on since version 8", "--feed auto");
        assertThat(stopped.status()).isOne();
        assertThat(stopped.err()).contains("is off at version 5", "--feed auto");
        assertThat(parse(stopped.out()))
                .isEqualTo(events(changes(table, "--from", 3, "--to", 4)))
                .isNotEmpty();
    }

    @Test
    void aJobThatStoppedWhereTheFeedIsOffGoesOnUnderAutoAndKeepsIt() {
        Path table = Corpus.unpack("cdf-toggled", folder);
        Path position = folder.resolve("position");

        String parts = changes(table, "--from", 3, "--position-file", position).out()
                + changes(table, "--feed", "auto", "--to", 5, "--position-file", position)
                        .out()
                + changes(table, "--position-file", position).out();

        assertThat(parse(parts)).isEqualTo(events(changes(table, "--from", 3, "--feed", "auto")));
        assertThat(parse(parts)).anyMatch(event -> event.at("/source/version").asInt() == 9);
    }

    @Test
    void unchangedSkipPrintsOnlyTheRowsThatAnOverwriteChanged() {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(40);
        long version = table.rewriteAll();

        assertThat(events(changes(table.root(), "--keys", "id"))).hasSize(40);
        assertThat(events(changes(table.root(), "--keys", "id", "--unchanged", "skip")))
                .hasSameSizeAs(table.changesAt(version));
    }

    @Test
    void aConfiguredNameBringsItsKeysPolicyAndStorage() throws IOException {
        try (S3Server s3 = S3Server.start()) {
            String location = s3.upload(Corpus.unpack("orders", folder), "orders");
            Path file = save("location: '" + location + "', keys: id, startVersion: 3, policy: {exclude: [customer]}");
            Files.writeString(file, s3.storageYaml(), StandardOpenOption.APPEND);

            assertThat(changes("T", "--from", "earliest", "--config", file).out())
                    .startsWith("{\"before\":{\"id\":2,\"amount\"")
                    .contains("\"op\":\"u\"")
                    .doesNotContain("customer");
            assertThat(changes("t", "--from", 2, "--config", file).err()).contains("before version 3");
            assertThat(changes("u", "--config", file).err()).contains("No configured table is called u", "s.d.t");
            assertThat(changes(location, "--flat", "--config", file).out())
                    .contains("customer", "\"_commit_version\":11");
        }
    }

    @Test
    void aTerminalGetsUpdatesOnOneLineWhereThatIsKnownAndNoControlCharacter() {
        Path spark = Corpus.unpack("orders", folder);
        Path deltaRs = Corpus.unpack("rs-orders", folder);
        Result apart = Commands.runOnTerminal("changes", deltaRs, "--to", 2);

        assertThat(Commands.runOnTerminal("changes", spark, "--to", 3).out())
                .hasLineCount(2)
                .startsWith("lake.default.orders  v3    row  update    id=2 customer=bob amount=20.00 ")
                .contains("status: new -> paid");
        assertThat(apart.out())
                .hasLineCount(4)
                .contains("row  before    id=2 status=new", "row  after     id=2 status=paid");
        assertThat(apart.err()).containsOnlyOnce("--keys");
        assertThat(Commands.runOnTerminal("changes", deltaRs, "--to", 2, "--keys", "id")
                        .out())
                .hasLineCount(2)
                .contains("status: new -> paid")
                .doesNotContain("amount");
        PeopleTable people = new PeopleTable(folder.resolve("people"), 1);
        people.rename("note", "\033[2J\u009b");
        people.append(5);
        assertThat(Commands.runOnTerminal("changes", people.root()).out())
                .contains("\\u001b[2J\\u009b=")
                .doesNotContain("\033", "\u009b");
        assertThat(Commands.runOnTerminal("changes", people.root(), "--json").out())
                .matches("\\p{ASCII}+");
    }

    @ParameterizedTest
    @ValueSource(strings = {"earliest", "latest", "snapshot"})
    void aJobGoesOnWhereItStopped(String from) {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(5);
        Object[] job = {"--from", from, "--keys", "id", "--position-file", folder.resolve("position")};
        List<JsonNode> expected = new ArrayList<>(events(changes(table.root(), "--from", from, "--keys", "id")));
        List<JsonNode> printed = new ArrayList<>();

        for (int run = 0; run < 8; run++) {
            printed.addAll(events(changes(table.root(), job)));
            IntStream.range(0, run % 3).forEach(i -> table.change(5));
        }
        printed.addAll(events(changes(table.root(), job)));

        expected.addAll(events(changes(table.root(), "--from", 2, "--keys", "id")));
        assertThat(printed).isEqualTo(expected).hasSizeGreaterThan(5);
        assertThat(folder.toFile().list()).containsOnly("t", "position");
    }

    @Test
    void aCopyWithKeysStopsBeforeARenameAndCanStartAgainAtIt() throws IOException {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);
        table.addColumn("extra");
        table.append(2);
        long renamed = table.rename("extra", "renamed");
        long last = table.append(3);
        Path position = folder.resolve("position");

        Result job = changes(table.root(), "--from", 0, "--keys", "id", "--position-file", position);
        Result again = changes(table.root(), "--from", 0, "--keys", "id", "--position-file", position);
        Result following = changes(table.root(), "--from", 0, "--to", last, "--keys", "id", "--follow");

        assertThat(List.of(job, again, following)).allSatisfy(result -> {
            assertThat(result.status()).isOne();
            assertThat(result.err()).contains("Version " + renamed + " renames", "--from snapshot");
        });
        assertThat(job.out()).hasLineCount(2);
        assertThat(again.out()).isEmpty();
        assertThat(events(changes(table.root(), "--from", 0, "--keys", "id"))).hasSize(5);
        Files.delete(position);
        assertThat(events(changes(table.root(), "--from", renamed, "--keys", "id", "--position-file", position)))
                .hasSize(3);
    }

    @Test
    void aJobStopsInsideAVersionAtAMissingFileAndLosesNothing() throws IOException {
        PeopleTable people = new PeopleTable(folder.resolve("t"), 1);
        people.append(60);
        List<JsonNode> all = events(changes(people.root(), "--from", 0));
        List<String> commit = Files.readAllLines(new TestLog(people.root()).file(1));
        Path lastFile = people.root()
                .resolve(Json.MAPPER
                        .readTree(commit.get(commit.size() - 1))
                        .at("/add/path")
                        .asString());
        Path position = folder.resolve("position");

        Path away = Files.move(lastFile, folder.resolve("away"));
        Result first = changes(people.root(), "--from", 0, "--position-file", position);
        Path copy = Files.copy(position, folder.resolve("copy"));
        Files.move(away, lastFile);

        assertThat(first.status()).isOne();
        assertThat(first.out()).isNotEmpty();
        assertThat(parse(first.out()
                        + changes(people.root(), "--position-file", position).out()))
                .isEqualTo(all);
        Result withOtherFeed = changes(people.root(), "--feed", "files", "--position-file", copy);
        assertThat(events(withOtherFeed)).hasSameSizeAs(all);
        assertThat(withOtherFeed.err()).contains("version 1 starts again");
    }

    @Test
    void aJobKeepsTheWayThatItChose() {
        Path table = TrackedTables.unpack("tracked-vectors", folder);
        Path position = folder.resolve("position");

        String halves = changes(table, "--from", 0, "--to", 4, "--position-file", position)
                        .out()
                + changes(table, "--position-file", position).out();

        assertThat(parse(halves)).isEqualTo(events(changes(table, "--from", 0)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void aJobNoticesAReplacedTableOfAnyLength(int commits) throws IOException {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(1);
        table.append(1);
        Path position = folder.resolve("position");
        events(changes(table.root(), "--position-file", position));
        String stored = Files.readString(position);
        Files.move(table.root(), folder.resolve("dropped"));
        RandomTable other = new RandomTable(table.root(), 2);
        IntStream.range(0, commits).forEach(i -> other.append(2));

        Result result = changes(table.root(), "--position-file", position);

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("has been replaced", "remove " + position);
        assertThat(result.out()).isEmpty();
        assertThat(position).hasContent(stored);
    }

    @Test
    void aPositionFileIsReadAsEditorsSaveItOrRefusedByName() throws IOException {
        Path orders = Corpus.unpack("orders", folder);
        Path position = folder.resolve("position");
        events(changes(orders, "--to", 4, "--position-file", position));
        String stored = Files.readString(position);

        Files.writeString(position, "\uFEFF" + stored.replace(",", ",\r\n"));
        assertThat(versions(changes(orders, "--position-file", position))).startsWith("5 ");
        Map.of(
                        "",
                        "is empty",
                        "12",
                        "not one that deltafeed wrote",
                        stored.substring(0, 40),
                        "is damaged",
                        "{\"format\":1}",
                        "is damaged",
                        "{\"format\":3}",
                        "Upgrade")
                .forEach((text, cause) -> assertThatNoException().isThrownBy(() -> {
                    Files.writeString(position, text);
                    assertThat(changes(orders, "--position-file", position))
                            .matches(
                                    result -> result.status() == 1
                                            && result.out().isEmpty()
                                            && result.err().contains(cause),
                                    cause);
                }));
        assertThat(changes(orders, "--position-file", folder.resolve("no/such")))
                .matches(result -> result.out().isEmpty() && result.err().contains("No such file or folder"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"keys: id", "policy: {exclude: [ssn]}", "policy: {where: id > 1}"})
    void aJobWhoseKeysOrPolicyHaveChangedStopsAndItsRemedyWorks(String changed) throws IOException {
        PeopleTable people = new PeopleTable(folder.resolve("people"), 1);
        people.append(3);
        Path position = folder.resolve("position");
        Object[] job = {"--from", "snapshot", "--config", save("location: people"), "--position-file", position};
        events(changes("t", job));
        people.append(3);
        save("location: people, " + changed);

        Result stopped = changes("t", job);
        Files.delete(position);

        assertThat(stopped.status()).isOne();
        assertThat(stopped.out()).isEmpty();
        assertThat(stopped.err()).contains("keys or the policy have changed", "remove " + position, "--from snapshot");
        assertThat(events(changes("t", job))).hasSizeGreaterThan(3);
    }

    @ParameterizedTest
    @CsvSource({
        "cleaned-log, 4, --json",
        "cleaned-log, 4, --feed=files",
        "cleaned-log, 4, --keys=id",
        "cdf-toggled, 8, --json"
    })
    void theEarliestBeginsWithASnapshotWhereEarlierChangesAreGone(String name, int first, String option) {
        Path table = Corpus.unpack(name, folder);
        Path position = folder.resolve("position");
        events(changes(table, option, "--from", "snapshot", "--to", first, "--position-file", position));
        List<JsonNode> expected = new ArrayList<>(events(changes(table, option, "--from", "snapshot", "--to", first)));
        expected.addAll(events(changes(table, option, "--position-file", position)));

        Result earliest = changes(table, option, "--from", "earliest");

        assertThat(events(earliest)).isNotEmpty().isEqualTo(expected);
        assertThat(earliest.err()).contains("before version " + first, "begin with a snapshot");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "snapshot"})
    void twoRowsWithOneKeyStopItUnlessTheyAreAllowed(String from) {
        Path table = RepeatedKeyTable.write(folder.resolve("t"));

        Result stopped = changes(table, "--from", from, "--keys", "id");

        assertThat(events(changes(table, "--from", from, "--keys", "id", "--duplicate-keys", "allow")))
                .hasSize(2);
        assertThat(stopped.status()).isOne();
        assertThat(stopped.err().replace(folder.toString(), ""))
                .contains("--duplicate-keys allow")
                .doesNotContain("4711");
    }

    @Test
    void anOutputThatIsCutAnywhereInALineIsMended() throws IOException {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(2);
        Path position = folder.resolve("position");
        Path output = folder.resolve("events.jsonl");
        String whole = changes(table.root(), "--from", 0).out();
        String firstLine = whole.lines().findFirst().orElseThrow();
        Map<String, String> keptOfEach = Map.of(
                "{",
                "",
                firstLine + "\n{\"a\":\"" + "x".repeat(20_000),
                firstLine + "\n",
                firstLine.substring(0, firstLine.length() - 1),
                "",
                firstLine,
                firstLine + "\n",
                whole,
                whole);

        for (Map.Entry<String, String> cut : keptOfEach.entrySet()) {
            Files.deleteIfExists(position);
            Files.writeString(output, cut.getKey());

            assertThat(events(changes(table.root(), "--from", 0, "--position-file", position, "--output", output)))
                    .isEmpty();
            assertThat(parse(Files.readString(output))).isEqualTo(parse(cut.getValue() + whole));
        }
    }

    private Path save(String settings) throws IOException {
        return Files.writeString(
                folder.resolve("deltafeed.yaml"),
                "shares: [{name: s, schemas: [{name: d, tables: [{name: t, " + settings + "}]}]}]\n");
    }
}

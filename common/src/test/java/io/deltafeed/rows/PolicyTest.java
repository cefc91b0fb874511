package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.Streamed.text;
import static io.deltafeed.rows.Streamed.values;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.RandomPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PolicyTest {
    @TempDir
    Path folder;

    /** The rows of all-types are 1, ordinary; 2, the least values; 3, nulls; and 4 and 5, the greatest. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        bool                                            | 1
        NOT bool                                        | 2
        i8 < 1000 AND i16 >= -32768                     | 1 2
        i64 > 9223372036854775806                       | 1
        i64 < 1e30                                      | 1 2
        f32 = 1.1                                       | 1
        f64 = 0                                         | 5
        f64 > 1e300                                     | 4
        d9 IN (1234567.890, -0.01)                      | 1 2
        d38 > 1234567890123456789012345678.0123456788   | 1
        d9 < d18                                        | 1 2
        f64 < i8                                        | 1 2
        str > 'z'                                       | 1
        str LIKE '_ __ _ %'                             | 1
        str = ''                                        | 2
        day BETWEEN '1500-03-01' AND DATE '1970-01-01'  | 2 5
        day > '2024-02-28 12:00:00'                     | 1 4
        ts = TIMESTAMP '2024-02-29 13:34:56.123456+01:00' | 1
        ts < '1970-01-01'                               | 2 5
        ntz > ts                                        | 1
        rec.b.c = 'c'                                   | 1
        rec.b.c IS NULL                                 | 2 3 4 5
        rec IS NOT NULL AND arr IS NOT NULL             | 1 2
        NOT i8 = 127                                    | 2
        i8 NOT IN (127, NULL) OR i8 = NULL OR id = 3    | 3
        """)
    void whereFollowsSqlForEveryType(String where, String ids) {
        Streamed reading = Streamed.of(Corpus.unpack("all-types", folder), "policy: {where: \"" + where + "\"}");

        assertThat(values(reading.events(0, 4)))
                .extracting(event -> event.at("/after/id").asString())
                .containsExactlyInAnyOrder(ids.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        where: "i8 = 'planted'"       | 'i8', of type byte, in a comparison with a string
        where: "str = 5"              | 'str', of type string, in a comparison with a number
        where: "day = 'planted'"      | 'day', of type date
        where: "i8 LIKE 'planted'"    | which is for strings
        where: "str = i8"             | with 'i8', of type byte
        where: "arr = 1"              | only IS NULL
        where: "str"                  | with a boolean
        where: "recs.x = 1"           | names 'recs.x'
        where: "sttr = 'planted'"     | names 'sttr'
        exclude: [sttr]               | names 'sttr'
        exclude: [rec.b.x]            | names 'rec.b.x'
        mask: {m.a: nullify}          | names 'm.a'
        """)
    void aRuleThatDoesNotFitStopsBeforeAnyRow(String rule, String cause) {
        Streamed reading = Streamed.of(Corpus.unpack("all-types", folder), "policy: {" + rule + "}");

        assertThatThrownBy(reading::events)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("planted")
                .extracting("code")
                .isEqualTo(ErrorCode.POLICY_MISMATCH);
    }

    @Test
    void aHashIsOfTheValuesJsonTextWithoutQuotes() {
        Path root = Corpus.unpack("all-types", folder);
        List<JsonNode> plain = values(Streamed.of(root, "keys: []").events(0, 4));
        String masks = plain.get(0).get("after").propertyNames().stream()
                .map(name -> name + ": hash")
                .collect(Collectors.joining(", "));

        List<JsonNode> hashed = values(
                Streamed.of(root, "policy: {hashKey: k, mask: {" + masks + "}}").events(0, 4));

        for (int row = 0; row < plain.size(); row++) {
            for (Map.Entry<String, JsonNode> column :
                    plain.get(row).get("after").properties()) {
                JsonNode value = column.getValue();
                // The format writes exponents as Java does not, so those few texts cannot be had back from a parsed
                // number.
                if (!(value.isFloatingPointNumber() && Math.abs(value.asDouble()) > 1e7)) {
                    assertThat(hashed.get(row).get("after").get(column.getKey()).stringValue(null))
                            .as(column.getKey())
                            .isEqualTo(
                                    value.isNull()
                                            ? null
                                            : RandomPolicy.hash(
                                                    "k", value.isString() ? value.asString() : value.toString()));
                }
            }
        }
    }

    @Test
    void aRowThatLeavesTheFilterIsDeletedAndOneThatEntersItCreated() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"), field("age", "long"));
        String fields = "optional int64 id; optional int64 age;";
        String old = table.file(
                fields,
                List.of(
                        row -> row.append("id", 1L).append("age", 17L),
                        row -> row.append("id", 2L).append("age", 30L)));
        table.log.commit(old);
        table.log.commit(
                HandmadeTable.removal(old),
                table.file(
                        fields,
                        List.of(
                                row -> row.append("id", 1L).append("age", 18L),
                                row -> row.append("id", 2L).append("age", 3L))));

        assertThat(values(Streamed.of(folder, "keys: [id], policy: {where: age >= 18, exclude: [age]}")
                        .events(2, 2)))
                .extracting(event -> event.get("op").asString() + event.get("before") + event.get("after"))
                .containsExactly("d{\"id\":2}null", "cnull{\"id\":1}");
    }

    @Test
    void neitherExcludedColumnsNorRuledOutFilesAreRead() throws IOException {
        HandmadeTable table = new HandmadeTable(folder);
        table.partitionValues = Map.of("region", "eu");
        table.create(field("id", "long"), field("secret", "long"), field("region", "string"));
        // The stored type does not fit the schema, so reading that column would fail.
        String kept = table.file(
                "optional int64 id; optional binary secret (STRING);",
                List.of(row -> row.append("id", 1L).append("secret", "x")));
        table.partitionValues = Map.of("region", "us");
        table.log.commit(kept, table.add("absent.parquet", 1000));

        assertThat(values(Streamed.of(folder, "policy: {exclude: [secret], where: \"NOT (region = 'us' OR id < 0)\"}")
                        .events()))
                .extracting(event -> event.get("after").toString())
                .containsExactly("{\"id\":1,\"region\":\"eu\"}");
        assertThatThrownBy(Streamed.of(folder, "policy: {where: region = 'eu'}")::events)
                .hasMessageContaining("stores secret");
        assertThatThrownBy(Streamed.of(folder, "policy: {exclude: [secret]}")::events)
                .hasMessageContaining("absent.parquet");
    }

    @Test
    void aRuleFollowsItsColumnIntoVersionsWithAnotherName() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.append(20);
        table.rename("ssn", "tax id");
        table.rename("home", "address");
        table.rename("street", "road");
        table.rename("age", "years");
        table.append(20);

        List<RowEvent> events = Streamed.of(
                        folder, "policy: {exclude: [tax id], mask: {address.road: nullify}, where: years > 20}")
                .events();

        assertThat(events).hasSize((int) table.rows().stream()
                .filter(row -> row.age() != null && row.age() > 20)
                .count());
        assertThat(text(events))
                .contains("\"street\":null", "\"road\":null")
                .doesNotContain("ssn", Person.markOf("ssn"), Person.markOf("street"));
    }

    @Test
    void aColumnThatIsRenamedAwayFromItsRuleStopsTheTable() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.append(5);
        table.rename("ssn", "tax_id");
        table.append(5);
        Streamed reading = Streamed.of(folder, "policy: {exclude: [ssn]}");

        assertThat(text(reading.events(0, 1))).contains(Person.markOf("note")).doesNotContain(Person.markOf("ssn"));
        assertThatThrownBy(reading::events).hasMessageContaining("names 'ssn', but neither version 2");

        table.addColumn("ssn");
        assertThatThrownBy(reading::events)
                .hasMessageContaining("Version 2 renames 'ssn', which the policy hides, to 'tax_id'");
        assertThat(text(Streamed.of(folder, "policy: {exclude: [ssn, tax_id]}").events()))
                .doesNotContain(Person.markOf("ssn"));
    }

    @Test
    void aColumnThatWasAddedLaterIsNullBefore() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.append(5);
        table.addColumn("consent");

        assertThat(Streamed.of(folder, "policy: {where: consent = 'yes'}").events())
                .isEmpty();
        assertThat(Streamed.of(folder, "policy: {where: consent IS NULL, exclude: [consent]}")
                        .events())
                .hasSize(5);
    }

    @Test
    void aKeyMayNotBeHiddenUnderALaterName() {
        PeopleTable table = new PeopleTable(folder, 1);
        table.append(5);
        table.rename("id", "number");

        assertThatThrownBy(Streamed.of(folder, "keys: [id], policy: {exclude: [number]}")::events)
                .hasMessageContaining("may only be hashed");
    }

    @Test
    void anErrorDoesNotShowTheValuesInAFilesPath() throws IOException {
        new PeopleTable(folder, 1).append(20);
        try (Stream<Path> files = Files.list(folder.resolve("region=" + Person.REGIONS.get(0)))) {
            Files.delete(files.findFirst().orElseThrow());
        }

        assertThatThrownBy(Streamed.of(folder, "keys: []")::events).hasMessageContaining(Person.markOf("region"));
        assertThatThrownBy(Streamed.of(folder, "policy: {exclude: [region]}")::events)
                .hasMessageContaining("region=***/part-")
                .hasMessageNotContaining(Person.markOf("region"))
                .hasNoCause();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void spillFilesHoldOnlyWhatMayLeave() throws IOException {
        PeopleTable table = new PeopleTable(folder.resolve("people"), 1);
        table.append(6000);
        long version = table.rewriteAll();

        String spilled = spilledBy(
                Streamed.of(
                        table.root(),
                        "keys: [id], policy: {exclude: [ssn], mask: {home.street: hash}, hashKey: k, where: region LIKE '%eu'}"),
                version);

        assertThat(spilled.contains("NOTE~") && spilled.contains("~eu"))
                .as("what may leave can be found")
                .isTrue();
        assertThat(Stream.of("SSN~", "STREET~", "~us").filter(spilled::contains))
                .isEmpty();
    }

    /** Spill files have no names, but the process's open files do. Snappy keeps the first use of each text as it is. */
    private String spilledBy(Streamed reading, long version) throws IOException {
        Path spills = Files.createDirectories(folder.resolve("spills"));
        RowOptions usual = reading.options();
        RowOptions options = usual.withSpill(new Spill(256 << 10, spills));
        StringBuilder spilled = new StringBuilder();
        try (Sequence<RowEvent> events = RowStream.open(
                                reading.table(), options, StreamPosition.before(reading.table(), version), version)
                        .events();
                Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            assertThat(events.next()).isNotNull();
            for (Path descriptor : open.toList()) {
                if (Files.isSymbolicLink(descriptor)
                        && Files.readSymbolicLink(descriptor).startsWith(spills)) {
                    spilled.append(Files.readString(descriptor, ISO_8859_1));
                }
            }
        }
        return spilled.toString();
    }
}

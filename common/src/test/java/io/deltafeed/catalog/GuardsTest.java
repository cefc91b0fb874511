package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.Lakes.names;
import static io.deltafeed.catalog.Lakes.rescan;
import static io.deltafeed.catalog.Lakes.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Discovery gives out no table for which another entry has a policy, or may have meant one. */
class GuardsTest {
    private static final String NO_SSN = "policy: {exclude: [ssn]}";

    @AutoClose
    final Lakes lakes = new Lakes();

    @TempDir
    Path folder;

    private Path lake;

    @BeforeEach
    void createTables() throws IOException {
        lake = folder.resolve("lake");
        new PeopleTable(lake.resolve("people"), 1);
        TestLog.create(lake.resolve("orders"));
        Files.createSymbolicLink(folder.resolve("link"), lake);
        Files.createSymbolicLink(folder.resolve("staff"), lake.resolve("people"));
        lakes.catalog.register("people", lake.resolve("people"));
        lakes.catalog.register("orders", lake.resolve("orders"));
    }

    /** The schemas {@code s.d} and {@code other.e}. */
    private Config config(String schema, String other) {
        return Config.parse(
                lakes.unity("") + "\nshares: [{name: s, schemas: [{name: d, " + schema
                        + "}]}, {name: other, schemas: [{name: e, " + other + "}]}]",
                folder.resolve("deltafeed.yaml"),
                Map.of());
    }

    private Inventory read(Config config) {
        return lakes.lake.read(config);
    }

    private String discover(String tables) {
        return "discover: {location: '" + lake + "', intervalSeconds: 86400}, tables: [" + tables + "]";
    }

    private static List<String> heldBack(Inventory inventory) {
        return inventory.config().tables().stream()
                .filter(table -> isHeldBack(inventory.logOf(table)))
                .map(TableConfig::name)
                .map(TableName::toString)
                .toList();
    }

    private static boolean isHeldBack(DeltaTable log) {
        try {
            log.head();
            return false;
        } catch (DeltafeedException e) {
            return e.code() == ErrorCode.POLICY_MISMATCH;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        lake            | FOLDER/lake/people/
        lake/           | ./lake/../lake/people
        lake            | file://FOLDER/lake/peopl%65
        file:FOLDER/lake | lake/people
        lake            | link/people
        link            | lake/people
        lake            | staff
        lake            | uc://main.sales.people
        uc://main.sales | staff
        uc://main.sales | UC://`main`.sales.people
        """)
    void aFolderThatAnotherEntryNamesWithAPolicyIsLeftOut(String searched, String listed) {
        Config config = config(
                "discover: {location: '" + searched.replace("FOLDER", folder.toString()) + "'}",
                "tables: [{name: staff, location: '" + listed.replace("FOLDER", folder.toString()) + "', " + NO_SSN
                        + "}]");

        Inventory found = read(config);

        assertThat(names(found)).containsExactly("orders", "staff");
        assertThat(log(found, "orders").latestVersion()).isZero();
        assertThat(found.notices()).singleElement().asString().contains("\"people\" is left out", "other.e.staff");
        assertThat(names(lakes.lake.read(config, "people"))).containsExactly("staff");
    }

    @Test
    void aBucketIsTheSameUnderEachScheme() {
        lakes.catalog.register("remote", "s3://lake/hr/people");

        assertThat(names(read(config(
                        "discover: {location: 'uc://main.sales', include: [remote, orders]}",
                        "tables: [{name: staff, location: 's3a://lake/hr//people/', " + NO_SSN + "}]"))))
                .containsExactly("orders", "staff");
    }

    @Test
    void anEntryWithoutAPolicyOfItsOwnHidesNothing() {
        assertThat(
                        names(
                                read(
                                        config(
                                                discover(""),
                                                "discover: {location: lake, defaults: {policy: {excludeIfPresent: [ssn]}}}, tables: [{name: staff, location: staff}]"))))
                .containsExactly("orders", "people", "staff", "orders", "people");
    }

    @Test
    void anOverridesPolicyKeepsItsTableFromASecondDiscoveryUnlessThatHasOneToo() {
        String first = "discover: {location: link}, tables: [{name: PEOPLE, " + NO_SSN + "}]";
        Config config = config(discover("{name: people, keys: [id]}"), first);

        assertThat(names(read(config))).containsExactly("orders", "orders", "people");
        assertThat(names(read(
                        config.discoveringOnly((share, schema) -> share.name().equals("s")))))
                .containsExactly("orders");
        assertThat(names(read(config(discover("{name: people, policy: {include: [id]}}"), first))))
                .containsExactly("orders", "people", "orders", "people");
    }

    @Test
    void noFolderIsReadUntilTheCatalogHasSaidWhichOneHasThePolicy() {
        lakes.catalog.fault = call -> new FakeCatalog.Reply(403, Map.of());

        Inventory found = read(
                config(discover(""), "tables: [{name: staff, location: 'uc://main.sales.people', " + NO_SSN + "}]"));

        assertFails(ErrorCode.CATALOG_DENIED, log(found, "people")::head).contains("may be the table of other.e.staff");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exclude: [SSN]",
                "excludeIfPresent: [contacts.phone]",
                "mask: {email: nullify}",
                "mask: {home.street: hash}, hashKey: k",
                "where: age > 17",
                "include: [age]"
            })
    void aMisspeltOverrideHoldsBackTheTablesWithItsColumns(String rules) {
        Inventory found = lakes.read(discover("{name: poeple, policy: {" + rules + "}}"));

        assertThat(heldBack(found)).containsExactly("s.d.people");
        assertFails(ErrorCode.POLICY_MISMATCH, log(found, "people")::head).contains("held back", "s.d.poeple");
        assertThat(found.notices()).singleElement().extracting(Notice::kind).isEqualTo(Notice.Kind.UNMATCHED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        excludeIfPresent: [ssn]       | exclude: [ssn]         |                           | false
        include: [id]                 | exclude: [ssn]         |                           | false
        excludeIfPresent: [home]      | exclude: [home.street] |                           | false
        excludeIfPresent: [email]     | exclude: [ssn]         | mask: {ssn: nullify}      | false
        excludeIfPresent: [email]     | where: age > 17        | where: age > 20           | false
        excludeIfPresent: [email]     | exclude: [ssn]         | exclude: [note]           | true
        excludeIfPresent: [home.city] | exclude: [home]        |                           | true
        mask: {ssn: hash}, hashKey: k | exclude: [ssn]         |                           | true
        where: age > 17               | where: age > 65        |                           | true
        include: [age, ssn]           | include: [age]         |                           | true
        """)
    void aTableThatHasARuleForTheColumnGoesOn(String defaults, String misspelt, String own, boolean isHeldBack) {
        Inventory found = lakes.read("discover: {location: '" + lake + "', defaults: {policy: {" + defaults
                + "}}}, tables: [{name: poeple, policy: {" + misspelt + "}}, {name: people, policy: {"
                + (own == null ? "" : own) + "}}]");

        assertThat(heldBack(found).contains("s.d.people")).isEqualTo(isHeldBack);
    }

    @Test
    void aCommandAboutOneTableHoldsItBackExactlyWhenTheServicesDo() {
        new PeopleTable(lake.resolve("guests"), 1);

        assertThat(heldBack(lakes.lake.read(lakes.config(discover("{name: people, " + NO_SSN + "}")), "guests")))
                .isEmpty();
        assertThat(heldBack(lakes.lake.read(lakes.config(discover("{name: poeple, " + NO_SSN + "}")), "guests")))
                .containsExactly("s.d.guests");
    }

    @Test
    void aTableThatMovesOutOfItsFolderIsHeldBackFromTheFirstListingThatHasIt() throws IOException {
        for (int i = 0; i < 20; i++) {
            TestLog.create(lake.resolve("t" + i));
        }
        InventoryWatch watching = lakes.watch(discover("{name: people, " + NO_SSN + "}"));
        Files.move(
                lake.resolve("people/_delta_log"),
                Files.createDirectory(lake.resolve("renamed")).resolve("_delta_log"));

        assertThat(heldBack(rescan(watching))).containsExactly("s.d.renamed");

        watching.follow(lakes.config(discover("{name: renamed, " + NO_SSN + "}")));
        assertThat(heldBack(rescan(watching))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "discover: {location: link}, tables: [{name: people, %s}]",
                "tables: [{name: staff, location: lake/people, %s}]"
            })
    void aRenamedTableIsHeldBackByEachDiscoveryOfItsFolder(String other) throws IOException {
        Config config = config("discover: {location: lake, exclude: [people]}", other.formatted(NO_SSN));
        new PeopleTable(lake.resolve("guests"), 1);
        assertThat(heldBack(read(config))).isEmpty();

        Files.move(lake.resolve("people"), lake.resolve("renamed"));

        assertThat(heldBack(read(config))).contains("s.d.renamed").doesNotContain("s.d.orders");
    }

    @Test
    void aColumnThatArrivesBetweenTwoListingsDoesNotLeave() {
        PeopleTable guests = new PeopleTable(lake.resolve("guests"), 1);
        long without = guests.toggle("ssn");
        Inventory found = lakes.read(discover("{name: gusets, " + NO_SSN + "}"));
        DeltaTable log = log(found, "guests");
        FileFilter files = new FileFilter(table(found, "guests").policy(), log);
        RowOptions rows = table(found, "guests").rowOptions();
        assertThat(files.at(without, log.stateAt(without).metadata())).isNotNull();
        RowSchemas.check(log, rows, without);

        long with = guests.toggle("ssn");

        assertFails(ErrorCode.POLICY_MISMATCH, () -> RowSchemas.check(log, rows, with))
                .contains("held back");
        assertFails(
                        ErrorCode.POLICY_MISMATCH,
                        () -> files.verify(log.commit(with), log.stateAt(with).metadata()))
                .contains("held back");
    }
}

package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.Lakes.names;
import static io.deltafeed.catalog.Lakes.rescan;
import static io.deltafeed.catalog.Lakes.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.rows.EventForm;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryTest {
    @AutoClose
    final Lakes lakes = new Lakes();

    @TempDir
    Path folder;

    private String discover(String settings) {
        return "discover: {location: '" + folder + "', intervalSeconds: 86400, " + settings + "}";
    }

    private void create(String... names) {
        Stream.of(names)
                .forEach(name -> new TestLog(Archives.resolve(folder, name))
                        .commit(TestLog.protocol(), TestLog.metadata(name, TestLog.FEED_ON)));
    }

    private static void delete(Path path) throws IOException {
        PathUtils.deleteDirectory(path);
    }

    @Test
    void itFindsTheTablesDirectlyUnderItsLocationThatThePatternsAllow() throws IOException {
        create("orders", "Items", "tmp_1", "TMP_2", ".hidden", "nested/deep", "100%25", "other");
        Files.createDirectories(folder.resolve("empty/_delta_log"));
        Files.writeString(folder.resolve("a_file"), "x");

        Inventory found =
                lakes.read(discover("include: ['*s', 'tmp_?', '1*', '.h*', 'e*', 'n*', 'a*'], exclude: 'tmp_*'"));

        assertThat(names(found)).containsExactly("100%25", "Items", "orders");
        assertThat(found.notices()).isEmpty();
        for (Inventory spelled : List.of(found, lakes.read("discover: {location: '" + folder.toUri() + "'}"))) {
            assertThat(log(spelled, "100%25").latestVersion()).isZero();
        }
    }

    @Test
    void anEntryWithALocationWinsAndOneWithoutOverridesTheDefaults() {
        create("a", "b", "c", "d", "elsewhere/t");

        Inventory found = lakes.read(
                discover(
                                "defaults: {historyShared: true, policy: {mask: {day: nullify}}, publish: {from: snapshot, rows: {envelope: flat}}}")
                        + ", tables: [{name: A, location: '" + folder
                        + "/elsewhere/t'}, {name: B, policy: {mask: {note: nullify}}, publish: {rows: {keys: [id]}}}, {name: c, publish: false, policy: }, {name: typo}]");

        assertThat(names(found)).containsExactly("A", "b", "c", "d");
        assertThat(table(found, "A"))
                .matches(table -> !table.historyShared() && table.location().endsWith("elsewhere/t"));
        PublishConfig overridden = table(found, "b").publish().orElseThrow();
        assertThat(overridden.from()).isEqualTo(Start.SNAPSHOT);
        assertThat(overridden.rows().orElseThrow())
                .extracting(
                        RowsConfig::topic, RowsConfig::keys, rows -> rows.form().envelope())
                .containsExactly("deltafeed.s.d.b.rows", List.of("id"), EventForm.Envelope.FLAT);
        assertThat(table(found, "b").policy().mask()).containsOnlyKeys("day", "note");
        assertThat(table(found, "c"))
                .matches(table -> table.publish().isEmpty()
                        && table.historyShared()
                        && table.policy().hasRules());
        assertThat(table(found, "d")
                        .publish()
                        .orElseThrow()
                        .rows()
                        .orElseThrow()
                        .keys())
                .isEmpty();
        assertThat(found.notices())
                .singleElement()
                .matches(notice ->
                        notice.kind() == Notice.Kind.UNMATCHED && notice.text().contains("\"typo\""));
    }

    @Test
    void forbiddenNamesAndTwinsAreReportedAndHoldUpNothing() throws IOException {
        create("fine", "a b", "a.b", "line\nbreak", "été", "Twin", "twin");
        Files.createDirectory(folder.resolve("no table"));

        Inventory found = lakes.read(discover("defaults: {publish: {}}"));

        assertThat(names(found)).containsExactly("fine");
        assertThat(found.notices())
                .allMatch(notice ->
                        notice.kind() == Notice.Kind.LEFT_OUT && !notice.text().contains("\n"))
                .hasSize(6);
        assertThat(found.notices().toString())
                .contains("no space, dot, slash", "is no Kafka topic name", "only in case");

        Inventory mended = lakes.read(discover("include: ['* b', '?t?', twin], defaults: {publish: {}}")
                + ", tables: [{name: a_b, location: '" + folder
                + "/a b'}, {name: été, publish: {topic: ete}}, {name: twin}]");
        assertThat(names(mended)).containsExactly("a_b", "twin", "été");
        assertThat(mended.notices())
                .singleElement()
                .matches(notice -> notice.text().contains("\"Twin\""));
    }

    @Test
    void tablesComeAndGoAndTheOthersStayOpen() throws IOException {
        create("old", "stays", "loses_its_log");
        InventoryWatch lake = lakes.watch(discover("defaults: {publish: {from: latest}}"));
        DeltaTable open = log(lake.inventory(), "stays");
        create("new");
        delete(folder.resolve("old"));
        delete(folder.resolve("loses_its_log/_delta_log"));
        assertFails(ErrorCode.TABLE_NOT_FOUND, log(lake.inventory(), "loses_its_log")::head);

        // The reader that found no log has asked for a scan, long before the interval is over.
        Inventory found =
                await().until(lake::inventory, now -> now.config().tables().size() == 2);

        assertThat(names(found)).containsExactly("new", "stays");
        assertThat(log(found, "stays")).isSameAs(open);
    }

    @Test
    void aFolderThatIsAbsentIsNoEmptyLakeAndAReloadStillExcludes(@TempDir Path aside) throws IOException {
        create("lake/a", "lake/b");
        String settings = "discover: {location: '" + folder + "/lake', %s}";
        InventoryWatch lake = lakes.watch(settings.formatted(""));
        Files.move(folder.resolve("lake"), aside.resolve("lake"));

        assertThat(names(rescan(lake))).containsExactly("a", "b");
        assertFails(ErrorCode.STORAGE_UNAVAILABLE, lake.inventory()::requireComplete)
                .contains("cannot be listed", "no such folder");
        assertThat(lakes.read(settings.formatted("")).isListed("s", "d")).isFalse();
        lake.follow(lakes.config(settings.formatted("exclude: [a]")));
        assertThat(names(lake.inventory())).containsExactly("b");
    }

    @Test
    void aReloadOpensATableAnewOnlyIfItsSettingsHaveChanged() {
        create("same", "changed");
        InventoryWatch lake = lakes.watch(discover(""));
        Inventory before = lake.inventory();

        lake.follow(lakes.config(discover("") + ", tables: [{name: changed, policy: {exclude: [day]}}]"));

        assertThat(log(lake.inventory(), "same")).isSameAs(log(before, "same"));
        assertThat(log(lake.inventory(), "changed")).isNotSameAs(log(before, "changed"));
    }

    @Test
    void aTableIsNoLake() {
        TestLog.create(folder);

        assertFails(ErrorCode.STORAGE_UNAVAILABLE, lakes.read(discover(""))::requireComplete)
                .contains("is a table itself");
    }

    @Test
    void aFolderThatCannotBeLookedIntoIsReportedAndHoldsUpNothing(@TempDir Path outside) throws IOException {
        create("fine");
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("linked")).resolve("_delta_log"), outside);

        Inventory found = lakes.read(discover(""));

        assertThat(names(found)).containsExactly("fine");
        assertFails(ErrorCode.STORAGE_UNAVAILABLE, found::requireComplete).contains("\"linked\" cannot be looked into");
    }

    @Test
    void aRescanOfTenThousandTablesCostsItsNewFoldersAndAFewMore() throws IOException {
        for (int i = 0; i < 12_000; i++) {
            Path log = Files.createDirectories(folder.resolve("t" + i + "/_delta_log"));
            Files.createFile(log.resolve(i < 10_000 ? "00000000000000000000.json" : "no commit"));
        }
        InventoryWatch lake = lakes.watch(discover("defaults: {publish: {rows: {}}}"));
        create("new1", "new2");
        long before = lakes.lake.calls(StorageCall.LIST);

        assertThat(names(rescan(lake))).hasSize(10_002);

        // The listing, the new folders, a table for each thousand folders, and twenty that were no table.
        assertThat(lakes.lake.calls(StorageCall.LIST) - before).isEqualTo(1 + 2 + 13 + 20);
        assertThat(lakes.lake.calls(StorageCall.READ) + lakes.lake.calls(StorageCall.STAT))
                .isZero();
    }

    @Test
    void aTableThatIsStillBeingWrittenIsFoundAtTheNextScanAmongManyOtherFolders() throws IOException {
        for (int i = 0; i < 500; i++) {
            Files.createDirectory(folder.resolve("other" + i));
        }
        FolderDiscovery discovery = new FolderDiscovery(folder.toString());
        scan(discovery);
        Files.createDirectory(folder.resolve("young"));
        scan(discovery);
        scan(discovery);
        create("young");

        assertThat(scan(discovery)).containsExactly("young");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void afterAnyHistoryScansAgreeWithAFirstOne(long seed) throws IOException {
        Random random = new Random(seed);
        FolderDiscovery discovery = new FolderDiscovery(folder.toString());
        Set<String> tables = new TreeSet<>();
        for (int step = 0; step < 200; step++) {
            String name = "t" + random.nextInt(40);
            Path root = Files.createDirectories(folder.resolve(name + "/_delta_log"))
                    .getParent();
            int change = random.nextInt(4);
            delete(change == 0 ? root : root.resolve("_delta_log"));
            tables.remove(name);
            if (change > 1) {
                create(name);
                tables.add(name);
            }
            if (random.nextInt(5) == 0) {
                scan(discovery);
            }
        }
        IntStream.range(0, 60).forEach(round -> scan(discovery));

        assertThat(scan(discovery))
                .isNotEmpty()
                .containsExactlyElementsOf(tables)
                .isEqualTo(scan(new FolderDiscovery(folder.toString())));
    }

    @Test
    void onlyALargeLakesFirstScanTakesFoldersOnTrustAndOnlyWhileTheyAreVouchedFor() throws IOException {
        create("real");
        Set<String> vouched = new HashSet<>();
        var hints = new FolderDiscovery.Hints("suspect"::equals, vouched::contains);
        Files.createDirectory(folder.resolve("suspect"));
        Files.createDirectory(folder.resolve("dropped"));
        vouched.addAll(List.of("suspect", "dropped", "absent"));
        assertThat(scan(new FolderDiscovery(folder.toString()), hints)).containsExactly("real");
        for (int i = 0; i < 1000; i++) {
            vouched.add(
                    Files.createDirectory(folder.resolve("t" + i)).getFileName().toString());
        }
        FolderDiscovery discovery = new FolderDiscovery(folder.toString());

        // Each scan also probes two known tables in turn, whichever they are.
        assertThat(scan(discovery, hints))
                .hasSizeGreaterThan(990)
                .contains("real")
                .doesNotContain("suspect", "absent");

        vouched.clear();
        assertThat(scan(discovery, hints)).containsExactly("real");
    }

    private List<String> scan(FolderDiscovery discovery) {
        return scan(discovery, FolderDiscovery.Hints.NONE);
    }

    private List<String> scan(FolderDiscovery discovery, FolderDiscovery.Hints hints) {
        return discovery.scan(LocalTables.at(folder), any -> true, hints).tables().stream()
                .map(TableEntry::name)
                .toList();
    }
}

package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.storage.AwsClients;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.MotoServer;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Against moto, with tables as Spark, Athena and a crawler register them. */
@EnabledIf(MotoServer.INSTALLED)
class GlueTest {
    private static final Map<String, String> BY_ATHENA = Map.of("table_type", "DELTA", "EXTERNAL", "TRUE");

    @AutoClose
    static MotoServer moto;

    @AutoClose
    static GlueClient glue;

    @AutoClose
    final Lakes lakes = new Lakes();

    final String database = "db" + UUID.randomUUID().toString().substring(0, 8);

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path data) {
        moto = new MotoServer(data);
        glue = AwsClients.configure(GlueClient.builder())
                .endpointOverride(moto.endpoint())
                .region(Region.EU_NORTH_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
                .build();
    }

    @BeforeEach
    void createDatabase() {
        glue.createDatabase(request -> request.databaseInput(input -> input.name(database)));
    }

    @Test
    void aTableIsFoundWhoeverHasRegisteredIt() {
        Path orders = Corpus.unpack("orders", folder);
        create(table(
                "spark",
                Map.of("spark.sql.sources.provider", "delta"),
                folder + "/spark-__PLACEHOLDER__",
                Map.of("path", "file:" + orders)));
        create(table("athena", BY_ATHENA, orders + "/", Map.of()));
        create(table("crawled", Map.of("classification", "delta"), orders + "/_symlink_format_manifest/", Map.of()));
        create(table(
                "lost", Map.of("spark.sql.sources.provider", "delta"), folder + "/lost-__PLACEHOLDER__", Map.of()));
        create(table("plain", Map.of("classification", "parquet"), orders.toString(), Map.of()));
        create(table("view", BY_ATHENA, orders.toString(), Map.of()).toBuilder()
                .tableType("VIRTUAL_VIEW")
                .build());

        Inventory found = lakes.read("discover: {location: 'glue://" + database + "'}", settings());
        assertThat(Lakes.names(found)).containsExactly("athena", "crawled", "spark");
        assertThat(found.notices()).singleElement().asString().contains("\"lost\"", "has no location");
        List<String> expected = Lakes.events(lakes.openFolder(orders));
        for (String name : Lakes.names(found)) {
            assertThat(Lakes.events(Lakes.log(found, name))).isEqualTo(expected);
            assertThat(Lakes.events(open(name))).isEqualTo(expected);
        }
        assertFails(ErrorCode.TABLE_NOT_FOUND, open("plain")::head).contains("not registered as a Delta table");
        assertFails(ErrorCode.TABLE_NOT_FOUND, open("absent")::head)
                .contains("Glue does not have glue://" + database + ".absent");
    }

    @Test
    void aTableOnS3IsReadWithTheStorageEntry() throws IOException {
        try (S3Server s3 = S3Server.start()) {
            RandomTable table = new RandomTable(folder.resolve("t"), 1);
            table.append(3);
            create(table("t", BY_ATHENA, s3.upload(table.root(), "t"), Map.of()));
            DeltaTable log = Lakes.log(lakes.read(entry("t"), settings(), s3.storageYaml()), "t");
            assertThat(Lakes.events(log)).hasSize(3);
        }
    }

    @Test
    void aNameThatPointsElsewhereIsOpenedAnew() {
        TestLog first = TestLog.create(folder.resolve("first"));
        TestLog second = TestLog.create(folder.resolve("second"));
        create(table("t", BY_ATHENA, first.root().toString(), Map.of()));
        InventoryWatch watch = lakes.watch(entry("t"), settings());
        Anchor anchor = Anchor.at(Lakes.log(watch.inventory(), "t"), 0);

        glue.updateTable(request -> request.databaseName(database)
                .tableInput(table("t", BY_ATHENA, second.root().toString(), Map.of())));
        Lakes.await().until(() -> anchor.isReplacedIn(Lakes.log(watch.inventory(), "t")));
    }

    @Test
    void aSecondNameForAFolderDoesNotPassOverItsPolicy() {
        String orders = Corpus.unpack("orders", folder).toString();
        create(table("orders", BY_ATHENA, orders, Map.of()));
        create(table("alias", BY_ATHENA, orders, Map.of()));
        Inventory found = lakes.read(
                "discover: {location: 'glue://" + database
                        + "'}, tables: [{name: orders, policy: {exclude: [customer]}}]",
                settings());
        assertThat(Lakes.names(found)).containsExactly("orders");
        assertThat(found.notices()).singleElement().asString().contains("\"alias\"", "which has a policy");
    }

    private DeltaTable open(String name) {
        return Lakes.log(lakes.read(entry(name), settings()), "t");
    }

    private String entry(String name) {
        return "tables: [{name: t, location: 'glue://" + database + "." + name + "'}]";
    }

    private static String settings() {
        return "glue: {region: eu-north-1, endpoint: '%s', accessKey: dummy, secretKey: dummy, checkIntervalSeconds: 1}"
                .formatted(moto.endpoint());
    }

    private void create(TableInput table) {
        glue.createTable(request -> request.databaseName(database).tableInput(table));
    }

    private static TableInput table(
            String name, Map<String, String> parameters, String location, Map<String, String> ofSerDe) {
        return TableInput.builder()
                .name(name)
                .tableType("EXTERNAL_TABLE")
                .parameters(parameters)
                .storageDescriptor(storage -> storage.location(location).serdeInfo(serDe -> serDe.parameters(ofSerDe)))
                .build();
    }
}

package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.log;
import static io.deltafeed.catalog.VendedOnS3Test.firstCommit;
import static io.deltafeed.catalog.VendedOnS3Test.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.sun.net.httpserver.HttpExchange;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.cloud.FakeServer;
import io.deltafeed.testkit.AzuriteServer;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On Azure and Google Cloud, whose vended credentials read but cannot sign a file's URL. */
class VendedElsewhereTest {
    @AutoClose
    final Lakes lakes = new Lakes();

    final FakeCatalog catalog = lakes.catalog;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @EnabledIf(AzuriteServer.INSTALLED)
    void anAzureSignatureIsRenewedAndNeverGoesIntoAUrl(boolean newer) {
        catalog.hasDeltaApi = newer;
        try (AzuriteServer azurite = new AzuriteServer(folder.resolve("azurite"))) {
            BlobContainerClient container = new BlobServiceClientBuilder()
                    .endpoint(azurite.endpoint().toString())
                    .credential(new StorageSharedKeyCredential(AzuriteServer.ACCOUNT, AzuriteServer.KEY))
                    .buildClient()
                    .createBlobContainer("lake");
            container
                    .getBlobClient("t/_delta_log/00000000000000000000.json")
                    .upload(BinaryData.fromFile(
                            TestLog.create(folder.resolve("t")).file(0)));
            catalog.register("orders", "abfss://lake@" + AzuriteServer.ACCOUNT + ".dfs.core.windows.net/t");
            catalog.vendor = table -> {
                Instant end = Instant.now().plusSeconds(3).truncatedTo(ChronoUnit.SECONDS);
                return new FakeCatalog.Credentials(
                        Map.of(
                                "azure.sas-token",
                                container.generateSas(new BlobServiceSasSignatureValues(
                                        end.atOffset(ZoneOffset.UTC), BlobContainerSasPermission.parse("rl")))),
                        end);
            };
            String storage = "storage: [{prefix: 'abfss://', endpoint: '" + azurite.endpoint() + "'%s}]";
            DeltaTable log = lakes.open("orders", storage.formatted(""));

            await().until(() -> log.stateAt(log.latestVersion()).metadata().id().equals("id-of-t")
                    && catalog.countCalls("credentials") > 2);

            assertFails(ErrorCode.STORAGE_DENIED, log.files()::signer).contains("accountKey", "accessModes: [rows]");
            String url = lakes.open("orders", storage.formatted(", accountKey: '" + AzuriteServer.KEY + "'"))
                    .files()
                    .signer()
                    .sign(firstCommit(log));
            assertThat(url).contains("sr=b", "sp=r&");
            assertThat(get(url).body()).contains("id-of-t");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aGoogleTokenGoesWithEachRequestOfItsOwnTable(boolean newer) {
        catalog.hasDeltaApi = newer;
        Map<String, Set<String>> tokensByPrefix = new ConcurrentHashMap<>();
        try (FakeServer google = new FakeServer() {
            @Override
            protected void handle(HttpExchange call, String body) throws IOException {
                tokensByPrefix
                        .computeIfAbsent(
                                parameters(call.getRequestURI().getRawQuery()).get("prefix"), first -> new HashSet<>())
                        .addAll(call.getRequestHeaders().get("Authorization"));
                answer(call, 200, "<ListBucketResult/>");
            }
        }) {
            catalog.register("a", "gs://lake/a");
            catalog.register("b", "gs://lake/b");
            catalog.vendor = table -> new FakeCatalog.Credentials(
                    Map.of("gcs.oauth-token", "for-" + table.location),
                    Instant.now().plusSeconds(3600));
            String storage = "storage: [{prefix: 'gs://', endpoint: '" + google.url() + "'%s}]";
            Inventory found = lakes.read("discover: {location: 'uc://main.sales'}", storage.formatted(""));

            for (String name : List.of("a", "b", "a")) {
                TableFiles files = log(found, name).files();
                assertThat(files.folders(files.root()).toList()).isEmpty();
            }

            assertThat(tokensByPrefix)
                    .isEqualTo(Map.of("a/", Set.of("Bearer for-gs://lake/a"), "b/", Set.of("Bearer for-gs://lake/b")));
            assertFails(ErrorCode.STORAGE_DENIED, log(found, "a").files()::signer)
                    .contains("credentialsFile", "urls: location");
            DeltaTable withKey = lakes.open("a", storage.formatted(", accessKey: GOOGKEY, secretKey: dummy"));
            assertThat(withKey.files().signer().sign(firstCommit(withKey)))
                    .contains("GOOGKEY")
                    .doesNotContain("for-gs");
        }
    }
}

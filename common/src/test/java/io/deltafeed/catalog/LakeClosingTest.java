package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.core.Threads;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.runtime.Workload;
import io.deltafeed.testkit.AzuriteServer;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class LakeClosingTest {
    private static final RowOptions KEYED =
            RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));

    @TempDir
    Path folder;

    @AutoClose
    final Lakes lakes = new Lakes();

    @AutoClose("shutdownNow")
    final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    @Tag("slow")
    void tasksComeAndGoAndTheLakeLeavesNoThreadAndNoFile() throws IOException {
        Path orders = Corpus.unpack("orders", folder.resolve("lake"));
        lakes.catalog.register("registered", orders).withPrimaryKey("id");
        try (S3Server s3 = S3Server.start()) {
            String config = s3.storageYaml()
                    + """
                    unityCatalog: {url: '%1$s', tokenEndpoint: '%1$s/oidc/v1/token', scope: all-apis, clientId: '%2$s', clientSecret: '%3$s'}
                    shares:
                      - name: s
                        schemas:
                          - {name: a, discover: {location: '%4$s'}}
                          - {name: b, discover: {location: 'uc://main.sales'}}
                          - {name: c, tables: [{name: stored, location: '%5$s'}]}
                    """.formatted(
                                    lakes.catalog.url(),
                                    FakeCatalog.CLIENT_ID,
                                    FakeCatalog.CLIENT_SECRET,
                                    orders.getParent(),
                                    s3.upload(orders, "t"));

            assertThat(runGuest(config)).isEqualTo("[orders, registered, stored]");
        }
    }

    @Test
    @Tag("slow")
    @EnabledIf(AzuriteServer.INSTALLED)
    void norDoesAzureLeaveAny() throws IOException {
        Path orders = Corpus.unpack("orders", folder);
        try (AzuriteServer azure = new AzuriteServer(Files.createDirectory(folder.resolve("azure")));
                Stream<Path> files = Files.walk(orders)) {
            BlobContainerClient container = new BlobServiceClientBuilder()
                    .endpoint(azure.endpoint().toString())
                    .credential(new StorageSharedKeyCredential(AzuriteServer.ACCOUNT, AzuriteServer.KEY))
                    .buildClient()
                    .createBlobContainer("lake");
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                container
                        .getBlobClient(folder.relativize(file).toString())
                        .upload(BinaryData.fromBytes(Files.readAllBytes(file)));
            }
            String config = """
                    storage: [{prefix: 'abfss://', endpoint: '%s', accountKey: '%s'}]
                    shares: [{name: s, schemas: [{name: d, discover: {location: 'abfss://lake@%s.dfs.core.windows.net/'}}]}]
                    """.formatted(azure.endpoint(), AzuriteServer.KEY, AzuriteServer.ACCOUNT);

            assertThat(runGuest(config)).isEqualTo("[orders]");
        }
    }

    @Test
    @Tag("slow")
    void callsThatHangEndWithTheLake() throws IOException {
        // The Azure SDK itself logs each call that fails.
        assertThat(runGuest().lines()).allMatch(line -> line.contains("RequestRetryPolicy"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noSpillFileStaysOpen(boolean closesLake) throws IOException {
        RandomTable written = new RandomTable(folder.resolve("t"), 1);
        written.append(10_000);
        long version = written.rewriteAll();
        DeltaTable table = lakes.openFolder(written.root());
        Path spills = Files.createDirectory(folder.resolve("spills")).toRealPath();
        RowOptions spilling = KEYED.withSpill(new Spill(4096, spills));
        RowStream stream = RowStream.open(table, spilling, StreamPosition.before(table, version), version);
        await().until(() -> !Guest.openFiles(spills.toString()).isEmpty());

        if (closesLake) {
            lakes.lake.close();
            assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> stream.events().toList())
                    .contains("stopping");
        } else {
            stream.close();
        }

        await().until(() -> Guest.openFiles(spills.toString()).isEmpty());
        assertThat(spills).isEmptyDirectory();
    }

    @Test
    void whoeverWaitsIsTold() throws InterruptedException {
        DeltaTable table = lakes.openFolder(new RandomTable(folder, 1).root());
        RowStream stream = RowStream.follow(table, KEYED, Start.LATEST);
        stream.take().close();
        Semaphore never = new Semaphore(0);
        lakes.catalog.fault = call -> {
            never.acquireUninterruptibly();
            return null;
        };
        List<Future<?>> waiting = List.of(
                threads.submit(() -> stream.events().toList()),
                threads.submit(() -> lakes.read("discover: {location: 'uc://main.sales'}")),
                threads.submit(() -> new Inquiry<>(table, () -> Threads.join(new CompletableFuture<>())).answerOr(e -> {
                    throw e;
                })));
        await().until(() -> !lakes.catalog.calls.isEmpty());

        lakes.lake.close();

        waiting.forEach(wait -> assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> Threads.join(wait))
                .contains("stopping"));
        never.release();
    }

    @Test
    void whatBeginsAfterClosingFailsQuietly() {
        DeltaTable table = lakes.openFolder(new RandomTable(folder, 1).root());
        StreamPosition start = StreamPosition.before(table, 0);
        lakes.lake.close();

        try (LogLines log = new LogLines()) {
            table.lane().blocking(Workload.SMALL).execute(() -> {});
            table.lane().after(Duration.ZERO, () -> {}).cancel();
            List<Runnable> uses = List.of(
                    RowStream.follow(table, KEYED, Start.LATEST)::take,
                    RowStream.open(table, KEYED, start, 0)::take,
                    () -> lakes.openFolder(folder));

            uses.forEach(use -> assertFails(ErrorCode.STORAGE_UNAVAILABLE, use).contains("stopping"));
            assertThat(log.text()).isEmpty();
        }
    }

    /** Returns what it has printed, with any warning that was logged. */
    private String runGuest(String... args) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        Result result = DeltafeedProcess.in(folder)
                .jvmFlags(
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-Dtest.log=WARN",
                        "-Dtest.log.libraries=WARN")
                .mainClass(Guest.class)
                .run(args);
        assertThat(result.status()).as("%s", result).isZero();
        return result.out().strip();
    }
}

package io.deltafeed.server;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.deltafeed.testkit.AzuriteServer;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The same queries on the real clouds, where {@code docs/storage.md} has been followed, and on their stand-ins. */
class CloudsTest {
    abstract static class Live extends CloudQueries {
        private final String variable;

        Live(String variable) {
            this.variable = variable;
        }

        @Override
        Copy copyOf(Path tables, Path scratch) {
            return new Copy(System.getenv(variable), "");
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "DELTAFEED_LIVE_S3", matches = ".+")
    class LiveS3 extends Live {
        LiveS3() {
            super("DELTAFEED_LIVE_S3");
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "DELTAFEED_LIVE_AZURE", matches = ".+")
    class LiveAzure extends Live {
        LiveAzure() {
            super("DELTAFEED_LIVE_AZURE");
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "DELTAFEED_LIVE_GCS", matches = ".+")
    class LiveGcs extends Live {
        LiveGcs() {
            super("DELTAFEED_LIVE_GCS");
        }
    }

    @Nested
    class GcsWithAnHmacKeyOnS3Proxy extends CloudQueries {
        @AutoClose
        private final S3Server server = S3Server.start();

        @Override
        Copy copyOf(Path tables, Path scratch) {
            return new Copy(
                    server.upload(tables, "live").replace("s3:", "gs:"),
                    server.storageYaml().replace("s3:", "gs:").replace("region: us-east-1,", ""));
        }
    }

    @Nested
    @EnabledIf(AzuriteServer.INSTALLED)
    class OnAzurite extends CloudQueries {
        @AutoClose
        private AzuriteServer server;

        @Override
        Copy copyOf(Path tables, Path scratch) throws IOException {
            server = new AzuriteServer(scratch);
            BlobContainerClient container = new BlobServiceClientBuilder()
                    .endpoint(server.endpoint().toString())
                    .credential(new StorageSharedKeyCredential(AzuriteServer.ACCOUNT, AzuriteServer.KEY))
                    .buildClient()
                    .createBlobContainer("lake");
            try (Stream<Path> files = Files.walk(tables)) {
                files.filter(Files::isRegularFile)
                        .forEach(file -> container
                                .getBlobClient("live/"
                                        + tables.toUri()
                                                .relativize(file.toUri())
                                                .getPath())
                                .upload(BinaryData.fromFile(file)));
            }
            return new Copy(
                    "abfss://lake@" + AzuriteServer.ACCOUNT + ".dfs.core.windows.net/live",
                    "storage: [{prefix: 'abfss://', endpoint: '%s', accountKey: '%s'}]\n"
                            .formatted(server.endpoint(), AzuriteServer.KEY));
        }
    }
}

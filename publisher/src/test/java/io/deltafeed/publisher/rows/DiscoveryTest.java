package io.deltafeed.publisher.rows;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.deltafeed.publisher.Rig;
import io.deltafeed.testkit.AzuriteServer;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

class DiscoveryTest {

    @Nested
    class OnDisk extends DiscoveryContract {
        @Override
        String open(Rig rig) {
            return folder.resolve("lake").toString();
        }

        @Override
        void put(String path, byte[] content) throws IOException {
            Path file = folder.resolve("lake").resolve(path);
            Files.createDirectories(file.getParent());
            Files.move(Files.write(folder.resolve("draft"), content), file, StandardCopyOption.ATOMIC_MOVE);
        }

        @Override
        void drop(String table) throws IOException {
            Files.move(folder.resolve("lake").resolve(table), folder.resolve(table));
        }

        @Override
        void breakListing() throws IOException {
            Files.move(folder.resolve("lake"), folder.resolve("unmounted"));
        }

        @Override
        void mendListing() throws IOException {
            Files.move(folder.resolve("unmounted"), folder.resolve("lake"));
        }
    }

    /** The publishers reach the server through a relay, which can be cut. */
    abstract static class OverNetwork extends DiscoveryContract {
        @AutoClose
        Relay relay;

        @Override
        void breakListing() {
            relay.cut();
        }

        @Override
        void mendListing() {
            relay.mend();
        }
    }

    @Nested
    @Tag("slow")
    @EnabledIf(MinioServer.INSTALLED)
    class OnMinio extends OverNetwork {
        @AutoClose
        MinioServer minio;

        @Override
        String open(Rig rig) throws IOException {
            minio = new MinioServer(folder.resolve("minio"));
            relay = new Relay(minio.endpoint());
            rig.storage.add(Map.of(
                    "prefix",
                    "s3://",
                    "endpoint",
                    relay.url(),
                    "accessKey",
                    S3Server.ACCESS_KEY,
                    "secretKey",
                    S3Server.SECRET_KEY));
            return "s3://" + S3Server.BUCKET;
        }

        @Override
        void put(String path, byte[] content) {
            minio.put(path, content);
        }

        @Override
        void drop(String table) {
            minio.delete(table);
        }
    }

    @Nested
    @Tag("slow")
    @EnabledIf(AzuriteServer.INSTALLED)
    class OnAzurite extends OverNetwork {
        @AutoClose
        AzuriteServer azurite;

        BlobContainerClient container;

        @Override
        String open(Rig rig) throws IOException {
            azurite = new AzuriteServer(folder.resolve("azurite"));
            container = new BlobServiceClientBuilder()
                    .endpoint(azurite.endpoint().toString())
                    .credential(new StorageSharedKeyCredential(AzuriteServer.ACCOUNT, AzuriteServer.KEY))
                    .buildClient()
                    .createBlobContainer("lake");
            relay = new Relay(azurite.endpoint());
            rig.storage.add(Map.of("prefix", "abfss://", "endpoint", relay.url(), "accountKey", AzuriteServer.KEY));
            return "abfss://lake@" + AzuriteServer.ACCOUNT + ".dfs.core.windows.net/tables";
        }

        @Override
        void put(String path, byte[] content) {
            container.getBlobClient("tables/" + path).upload(BinaryData.fromBytes(content));
        }

        @Override
        void drop(String table) {
            container.listBlobs(new ListBlobsOptions().setPrefix("tables/" + table + "/"), null).stream()
                    .toList()
                    .forEach(blob -> container.getBlobClient(blob.getName()).delete());
        }
    }
}

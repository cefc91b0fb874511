package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.cloud.CloudContract;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.cloud.CoreSiteXml;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoreSiteTest {
    @AutoClose
    static final S3Server SERVER = S3Server.start();

    @TempDir
    Path folder;

    private void writeSite(Map<String, String> changes) throws IOException {
        Map<String, String> properties = new HashMap<>(Map.of(
                "fs.s3a.endpoint",
                SERVER.endpoint().getAuthority(),
                "fs.s3a.connection.ssl.enabled",
                "false",
                "fs.s3a.path.style.access",
                "true",
                "fs.s3a.access.key",
                S3Server.ACCESS_KEY,
                "fs.s3a.secret.key",
                S3Server.SECRET_KEY));
        properties.putAll(changes);
        Files.writeString(folder.resolve("core-site.xml"), CoreSiteXml.of(properties));
    }

    private void assertReadsAndSigns(StorageEntry... entries) throws Exception {
        SERVER.put("table/file", new byte[] {'x'});
        StorageSettings settings =
                StorageSettings.defaults().withBaseDirectory(folder).withEntries(List.of(entries));
        try (Stores stores = new Stores(settings)) {
            TableFiles table = stores.table(StoreContract.NAME, "s3a://lake/table", List.of());
            String url =
                    table.signer().sign(table.list(table.root(), "", "").first().location());
            assertThat(url).startsWith(SERVER.endpoint() + "/lake/table/file?");
            assertThat(CloudContract.get(url).body()).isEqualTo("x");
        }
    }

    @Test
    void givesTheEndpointAndTheKeys() throws Exception {
        writeSite(Map.of());
        assertReadsAndSigns();
    }

    @Test
    void aBucketsOwnKeysWin() throws Exception {
        writeSite(Map.of("fs.s3a.secret.key", "wrong", "fs.s3a.bucket.lake.secret.key", S3Server.SECRET_KEY));
        assertReadsAndSigns();
    }

    @Test
    void aKeyMayLieInAKeyStore() throws Exception {
        String path = "localjceks://file" + folder.toUri().getRawPath() + "keys.jceks";
        Configuration hadoop = new Configuration(false);
        hadoop.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, path);
        CredentialProvider keyStore =
                CredentialProviderFactory.getProviders(hadoop).get(0);
        keyStore.createCredentialEntry("fs.s3a.secret.key", S3Server.SECRET_KEY.toCharArray());
        keyStore.flush();
        writeSite(Map.of("fs.s3a.secret.key", "wrong", CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, path));
        assertReadsAndSigns();
    }

    @Test
    void aStorageEntryWins() throws Exception {
        writeSite(Map.of("fs.s3a.secret.key", "wrong"));
        assertReadsAndSigns(
                S3Entries.at("s3://lake", SERVER.endpoint(), S3Server.ACCESS_KEY, new Secret(S3Server.SECRET_KEY)));
    }

    @Test
    void hadoopsCredentialProvidersWork() throws Exception {
        writeSite(Map.of("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"));
        assertReadsAndSigns();
    }

    @Test
    void aProviderWithoutCredentialsIsNamed() throws Exception {
        writeSite(
                Map.of("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider"));
        assertFails(ErrorCode.STORAGE_DENIED, this::assertReadsAndSigns).hasMessageContaining("No usable credentials");
    }

    @Test
    void anUnknownProviderIsNamed() throws Exception {
        writeSite(Map.of("fs.s3a.aws.credentials.provider", "com.example.Absent"));
        assertFails(ErrorCode.INVALID_CONFIGURATION, this::assertReadsAndSigns)
                .hasMessageContaining("com.example.Absent");
    }

    @Test
    void isFoundInHadoopsFolder() throws Exception {
        writeSite(Map.of());
        CoreSite site = CoreSite.find(folder.resolve("elsewhere"), Map.of("HADOOP_CONF_DIR", folder.toString()));
        assertThat(site.secret("fs.s3a.secret.key")).contains(new Secret(S3Server.SECRET_KEY));
    }

    @Test
    void withoutItTheEnvironmentGivesTheEndpoint() {
        Map<String, String> environment = Map.of("AWS_ENDPOINT_URL", "http://127.0.0.1:9000/");
        S3Access access = S3Access.of("lake", Optional.empty(), CoreSite.find(folder, environment), environment);
        assertThat(access.endpoints().own()).contains(URI.create("http://127.0.0.1:9000"));
        assertThat(access.pathStyle()).isTrue();
    }

    @Test
    void aBrokenFileIsNamedButNotQuoted() throws Exception {
        Files.writeString(folder.resolve("core-site.xml"), "<configuration><property><value>a&hunter2;</value>");
        assertFails(ErrorCode.INVALID_CONFIGURATION, () -> CoreSite.find(folder, Map.of()))
                .hasMessageContaining("core-site.xml")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }
}

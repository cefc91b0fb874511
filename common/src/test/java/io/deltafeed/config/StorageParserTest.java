package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.Secret;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.AccessKeys;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageParserTest {
    private static Config parse(String entries) {
        return Config.parse("storage:\n" + entries, Path.of("/etc/deltafeed/deltafeed.yaml"), Map.of("S", "hunter2"));
    }

    @Test
    void readsAnEntryForEachCloud() {
        Config config = parse("""
                - {prefix: "s3a://lake/", endpoint: "http://minio:9000/", publicEndpoint: "http://localhost:9000",
                   region: us-east-1, pathStyle: "false", accessKey: 007, secretKey: "${S}"}
                - {prefix: "wasbs://acct.blob.core.windows.net/", accountKey: a2V5}
                - {prefix: "gs://", credentialsFile: key.json}
                """);
        assertThat(config.storageSettings().entries())
                .containsExactly(
                        new StorageEntry.S3(
                                new StoragePrefix("s3", "lake", ""),
                                new Endpoints(
                                        Optional.of(URI.create("http://minio:9000")),
                                        Optional.of(URI.create("http://localhost:9000"))),
                                Optional.of("us-east-1"),
                                Optional.of(false),
                                Optional.of(new AccessKeys("007", new Secret("hunter2"), Optional.empty())),
                                Optional.empty(),
                                Optional.empty(),
                                Optional.empty()),
                        new StorageEntry.Azure(
                                new StoragePrefix("abfss", "acct.dfs.core.windows.net", ""),
                                Endpoints.DEFAULT,
                                Optional.of(new Secret("a2V5"))),
                        new StorageEntry.Gcs(
                                new StoragePrefix("gs", "", ""),
                                Endpoints.DEFAULT,
                                Optional.of(Path.of("/etc/deltafeed/key.json")),
                                Optional.empty(),
                                Optional.empty()));
        assertThat(config.storageSettings().baseDirectory()).isEqualTo(Path.of("/etc/deltafeed"));
        assertThat(config.toString()).doesNotContain("hunter2", "a2V5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {region: eu-west-1}                                     | 'prefix' is missing
            {prefix: /data}                                         | 'prefix' must be the start of a location
            {prefix: "s3a://first/"}                                | 'prefix' is the same as on line 2
            {prefix: "s3://b", endpoint: "minio:9000"}              | 'endpoint' must be a URL
            {prefix: "s3://b", endpoint: "http://me:hunter2@minio"} | 'endpoint' must be a URL
            {prefix: "s3://b", secretKey: hunter2}                  | 'accessKey' is missing
            {prefix: "s3://b", roleArn: reader}                     | 'roleArn' must be like
            {prefix: "gs://b", roleArn: reader}                     | 'roleArn' is not known here
            {prefix: "abfss://", accountKey: "Key=hunter2;"}        | 'accountKey' must be the key alone
            {prefix: "gs://", credentialsFile: f, accessKey: a, secretKey: hunter2} | 'credentialsFile' cannot be
            {prefix: "gs://", signingAccount: a@b, accessKey: a, secretKey: hunter2} | 'signingAccount' cannot be
            {prefix: "gs://", signingAccount: "a@b/../c"}           | 'signingAccount' must be an address
            {prefix: "s3://b", requesterPays: always}               | 'requesterPays' must be
            """)
    void aBadEntryIsNamedWithItsLine(String entry, String cause) {
        assertThatThrownBy(() -> parse("- prefix: s3://first\n- " + entry))
                .hasMessageContaining("line 3: " + cause)
                .hasMessageNotContaining("hunter2");
    }
}

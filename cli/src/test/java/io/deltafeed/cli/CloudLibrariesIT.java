package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The tests' class path has libraries that the jar may lack, so each cloud's code is run from the jar once. The server
 * speaks only S3: for the other two, getting as far as its refusal is the point.
 */
class CloudLibrariesIT {
    private static final String CORE_SITE = """
            <configuration>
              <property><name>fs.s3a.endpoint</name><value>%s</value></property>
              <property><name>fs.s3a.access.key</name><value>%s</value></property>
              <property><name>hadoop.security.credential.provider.path</name><value>%s</value></property>
              <property>
                <name>fs.s3a.aws.credentials.provider</name>
                <value>
                    org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,
                    org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,
                    org.apache.hadoop.fs.s3a.auth.ProfileAWSCredentialsProvider,
                    org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider
                  </value>
              </property>
            </configuration>""";

    private static final String CONFIG = """
            storage:
              - {prefix: "abfss://", endpoint: "%1$s/acct", accountKey: a2V5}
              - {prefix: "gs://", endpoint: "%1$s", credentialsFile: key.json}
            shares:
              - name: lake
                schemas:
                  - name: default
                    tables:
                      - {name: amazon, location: "s3a://lake/orders"}
                      - {name: azure, location: "abfss://lake@acct.dfs.core.windows.net/orders"}
                      - {name: google, location: "gs://lake/orders"}
            """;

    @ParameterizedTest
    @ValueSource(strings = {"jceks://file", "localjceks://file"})
    void theJarHasWhatEachCloudAndKeyStoreNeeds(String keyStoreScheme, @TempDir Path folder) throws Exception {
        try (S3Server s3 = S3Server.start()) {
            s3.upload(Corpus.unpack("orders", folder), "orders");
            Files.writeString(
                    folder.resolve("core-site.xml"),
                    CORE_SITE.formatted(
                            s3.endpoint(),
                            S3Server.ACCESS_KEY,
                            keyStore(keyStoreScheme + folder.resolve("keys.jceks"))));
            Files.writeString(folder.resolve("deltafeed.yaml"), CONFIG.formatted(s3.endpoint()));
            Files.write(folder.resolve("key.json"), serviceAccount(s3.endpoint() + "/lake/token"));

            Result check = DeltafeedProcess.in(folder)
                    .jar(Path.of("target/deltafeed.jar").toAbsolutePath())
                    .env(
                            "AWS_SHARED_CREDENTIALS_FILE",
                            Files.writeString(folder.resolve("credentials"), "[default]\n")
                                    .toString())
                    .run("check", "--all");

            assertThat(check.out())
                    .as(check.toString())
                    .contains("amazon: a signed URL reads a data file")
                    .containsPattern("azure: .*it answered 4")
                    .containsPattern("google: .*POST .*/lake/token");
        }
    }

    private static String keyStore(String path) throws IOException {
        Configuration hadoop = new Configuration(false);
        hadoop.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, path);
        CredentialProvider keys = CredentialProviderFactory.getProviders(hadoop).get(0);
        keys.createCredentialEntry("fs.s3a.secret.key", S3Server.SECRET_KEY.toCharArray());
        keys.flush();
        return path;
    }

    private static byte[] serviceAccount(String tokenUrl) throws Exception {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        String pem = "-----BEGIN PRIVATE KEY-----\n" + Base64.getEncoder().encodeToString(key)
                + "\n-----END PRIVATE KEY-----";
        return Json.MAPPER.writeValueAsBytes(Map.of(
                "type", "service_account",
                "client_id", "1",
                "client_email", "reader@example.com",
                "private_key_id", "1",
                "private_key", pem,
                "token_uri", tokenUrl));
    }
}

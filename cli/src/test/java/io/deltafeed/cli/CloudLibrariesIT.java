package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The tests' class path has libraries that the jar may lack, so each cloud's code is run from the jar once. The server
 * speaks only S3: for the other two, getting as far as its refusal is the point.
 */
class CloudLibrariesIT {
    private static final String CORE_SITE = """
            <configuration>
              <property><name>fs.s3a.endpoint</name><value>%s</value></property>
              <property><name>fs.s3a.access.key</name><value>%s</value></property>
              <property><name>fs.s3a.secret.key</name><value>%s</value></property>
              <property>
                <name>fs.s3a.aws.credentials.provider</name>
                <value>org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider</value>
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

    @Test
    void theJarHasWhatEachCloudNeeds(@TempDir Path folder) throws Exception {
        try (S3Server s3 = S3Server.start()) {
            s3.upload(Corpus.unpack("orders", folder), "orders");
            Files.writeString(
                    folder.resolve("core-site.xml"),
                    CORE_SITE.formatted(s3.endpoint(), S3Server.ACCESS_KEY, S3Server.SECRET_KEY));
            Files.writeString(folder.resolve("deltafeed.yaml"), CONFIG.formatted(s3.endpoint()));
            Files.write(folder.resolve("key.json"), serviceAccount(s3.endpoint() + "/lake/token"));

            Result check = DeltafeedProcess.in(folder)
                    .jar(Path.of("target/deltafeed.jar").toAbsolutePath())
                    .run("check");

            assertThat(check.out())
                    .as(check.toString())
                    .contains("amazon: a signed URL reads a data file")
                    .containsPattern("azure: .*it answered 4")
                    .containsPattern("google: .*POST .*/lake/token");
        }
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

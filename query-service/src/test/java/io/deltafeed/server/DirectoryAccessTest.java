package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.s3.S3Client;
import tools.jackson.databind.JsonNode;

class DirectoryAccessTest {
    private static final String ROUTE = "/temporary-table-credentials";
    private static final String DIR = "historyShared: true, accessModes: [dir]";

    @TempDir
    Path folder;

    @Test
    void onlyATableOnS3ThatSharesItsDirectoryGivesCredentials() {
        Client client = TestServer.shared().serveTables(table("urls", folder, ""), table("local", folder, DIR));

        assertThat(client.post(client.path("urls", ROUTE), "{}").invalid()).contains("directory is not shared");
        assertThat(client.post(client.path("local", ROUTE), "{}").invalid()).contains("only for locations on S3");
    }

    @Test
    @EnabledIf(MinioServer.INSTALLED)
    void credentialsReadTheTableAlone() {
        try (MinioServer minio = new MinioServer(folder)) {
            minio.put("t/file", "shared".getBytes(UTF_8));
            minio.put("t2/file", "private".getBytes(UTF_8));
            String storage = "storage: [{prefix: 's3://', endpoint: '%s', region: %s, accessKey: %s, secretKey: %s}]\n"
                    .formatted(minio.endpoint(), MinioServer.REGION, S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
            Client client =
                    TestServer.shared().serve(storage + "shares:\n" + share("lake", table("t", "s3://lake/t", DIR)));

            client.post(client.path("t", ROUTE), "{\"location\":\"s3://lake/t2\"}")
                    .invalid();
            JsonNode granted =
                    client.post(client.path("t", ROUTE), "").ok().json().path("credentials");

            assertThat(granted.path("location").asString()).isEqualTo("s3://lake/t");
            assertThat(granted.path("expirationTime").asLong()).isGreaterThan(System.currentTimeMillis());
            JsonNode aws = granted.path("awsTempCredentials");
            try (S3Client s3 = minio.client(AwsSessionCredentials.create(
                    aws.path("accessKeyId").asString(),
                    aws.path("secretAccessKey").asString(),
                    aws.path("sessionToken").asString()))) {
                assertThat(s3.getObjectAsBytes(get -> get.bucket("lake").key("t/file"))
                                .asUtf8String())
                        .isEqualTo("shared");
                assertThatThrownBy(() ->
                                s3.getObjectAsBytes(get -> get.bucket("lake").key("t2/file")))
                        .hasMessageContaining("Access Denied");
            }
        }
    }
}

package io.deltafeed.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;

/**
 * MinIO on loopback, which has STS and access policies. It has the bucket and the keys of {@link S3Server}. Tests need
 * {@code minio} on the PATH or in {@code -Dminio}: {@code @EnabledIf(MinioServer.INSTALLED)}.
 */
public final class MinioServer implements AutoCloseable {
    public static final String INSTALLED = "io.deltafeed.testkit.MinioServer#isInstalled";

    /** Not the usual one, so that a client has to find it out. */
    public static final String REGION = "eu-north-1";

    private final int port = ServerProcess.freePort();
    private final ServerProcess process;
    private final S3Client client = client(AwsBasicCredentials.create(S3Server.ACCESS_KEY, S3Server.SECRET_KEY));

    public MinioServer(Path folder) {
        this(folder, Map.of());
    }

    MinioServer(Path folder, Map<String, String> settings) {
        String program = ServerProcess.find("minio").orElseThrow().toString();
        Map<String, String> environment = new HashMap<>(settings);
        environment.putAll(Map.of(
                "MINIO_ROOT_USER",
                S3Server.ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                S3Server.SECRET_KEY,
                "MINIO_SITE_REGION",
                REGION,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off"));
        process = new ServerProcess(
                List.of(program, "server", "--quiet", "--certs-dir", "certs", "--address", "127.0.0.1:" + port, "data"),
                environment,
                folder);
        process.await(() -> ServerProcess.accepts(port) && createsBucket());
    }

    public static boolean isInstalled() {
        return ServerProcess.find("minio").isPresent();
    }

    private boolean createsBucket() {
        try {
            client.createBucket(request -> request.bucket(S3Server.BUCKET));
            return true;
        } catch (BucketAlreadyOwnedByYouException e) {
            return true;
        } catch (SdkException e) {
            return false;
        }
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public S3Client client(AwsCredentials credentials) {
        return S3Client.builder()
                .httpClientBuilder(ApacheHttpClient.builder())
                .endpointOverride(endpoint())
                .region(Region.of(REGION))
                .forcePathStyle(true)
                .credentialsProvider(StaticCredentialsProvider.create(credentials))
                .build();
    }

    public void put(String key, byte[] content) {
        client.putObject(request -> request.bucket(S3Server.BUCKET).key(key), RequestBody.fromBytes(content));
    }

    /** Copies a folder's files in the order of their names, and returns the copy's location. */
    public String upload(Path folder, String prefix) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                put(prefix + "/" + folder.toUri().relativize(file.toUri()).getPath(), Files.readAllBytes(file));
            }
            return "s3://" + S3Server.BUCKET + "/" + prefix;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void delete(String prefix) {
        client
                .listObjectsV2Paginator(
                        request -> request.bucket(S3Server.BUCKET).prefix(prefix + "/"))
                .contents()
                .stream()
                .toList()
                .forEach(object -> client.deleteObject(
                        request -> request.bucket(S3Server.BUCKET).key(object.key())));
    }

    @Override
    public void close() {
        client.close();
        process.close();
    }
}

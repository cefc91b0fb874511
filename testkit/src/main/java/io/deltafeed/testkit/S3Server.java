package io.deltafeed.testkit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.nio2blob.AbstractNio2BlobStore;
import org.gaul.s3proxy.nio2blob.TransientNio2BlobStore;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CreateBucketRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** s3proxy on loopback, in this process, with one bucket in memory. It checks signatures and expiry times. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET = "lake";
    public static final String ACCESS_KEY = "test-access-key";
    public static final String SECRET_KEY = "test-secret-key";

    private final AbstractNio2BlobStore blobs = new TransientNio2BlobStore();
    private final UnaryOperator<S3Proxy.Builder> authentication;
    private @Nullable S3Proxy proxy;
    private int port;

    private S3Server(UnaryOperator<S3Proxy.Builder> authentication) {
        this.authentication = authentication;
        blobs.createContainer(CreateBucketRequest.builder().bucket(BUCKET).build());
        resume();
    }

    public static S3Server start() {
        return start(ACCESS_KEY, SECRET_KEY);
    }

    /** With other keys than {@link #storageYaml} has. */
    public static S3Server start(String accessKey, String secretKey) {
        return new S3Server(proxy -> proxy.awsAuthentication(AuthenticationType.AWS_V4, accessKey, secretKey));
    }

    /** One that lets every request in. */
    public static S3Server startOpen() {
        return new S3Server(UnaryOperator.identity());
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + port);
    }

    /** The {@code storage} section of a configuration that reads this server. */
    public String storageYaml() {
        return """
                storage:
                  - {prefix: "s3://%s/", endpoint: "%s", region: us-east-1, accessKey: %s, secretKey: %s}
                """.formatted(BUCKET, endpoint(), ACCESS_KEY, SECRET_KEY);
    }

    /** Copies a folder's files with their times, which are a table's commit times. Returns the copy's location. */
    public String upload(Path folder, String prefix) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String key =
                        prefix + "/" + folder.toUri().relativize(file.toUri()).getPath();
                put(key, Files.readAllBytes(file));
                Files.setLastModifiedTime(fileOf(key), Files.getLastModifiedTime(file));
            }
            return "s3://" + BUCKET + "/" + prefix;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** S3 has no request that sets an object's time, so it is set on the file behind it. */
    private Path fileOf(String key) {
        try {
            Method root = AbstractNio2BlobStore.class.getDeclaredMethod("getRoot");
            root.setAccessible(true);
            return ((Path) root.invoke(blobs)).resolve(BUCKET).resolve(key);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("s3proxy has changed", e);
        }
    }

    public void put(String key, byte[] content) {
        blobs.putBlob(
                PutObjectRequest.builder()
                        .bucket(BUCKET)
                        .key(key)
                        .contentLength((long) content.length)
                        .build(),
                new ByteArrayInputStream(content));
    }

    public void delete(String key) {
        blobs.removeBlob(BUCKET, key);
    }

    /** Begins an outage: open connections break and new ones are refused. The objects stay. */
    public synchronized void stop() {
        try {
            if (proxy != null) {
                proxy.stop();
                proxy = null;
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends an outage, on the same port. */
    public synchronized void resume() {
        if (proxy != null) {
            return;
        }
        S3Proxy.Builder builder =
                S3Proxy.builder().blobStore(blobs).endpoint(endpoint()).stopTimeout(0);
        try {
            S3Proxy started = authentication.apply(builder).build();
            started.start();
            port = started.getPort();
            proxy = started;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        stop();
    }
}

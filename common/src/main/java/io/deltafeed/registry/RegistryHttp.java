package io.deltafeed.registry;

import io.deltafeed.config.RegistryConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Sends a registry's requests, and names each failure that is not about a schema. Thread-safe. */
final class RegistryHttp {
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Set<Integer> ABOUT_THE_SCHEMA = Set.of(200, 404, 409, 422);

    record Answer(int status, JsonNode body) {}

    private final RegistryConfig config;
    private final Semaphore probe = new Semaphore(1);
    private @Nullable HttpClient client;
    private volatile @Nullable DeltafeedException outage;

    RegistryHttp(RegistryConfig config) {
        this.config = config;
    }

    /**
     * A GET, or a POST if there is a body. While the registry is away only one caller waits for it, so that its tables
     * do not take the threads of all others.
     */
    Answer send(String path, @Nullable JsonNode body) {
        DeltafeedException known = outage;
        if (known != null && !probe.tryAcquire()) {
            throw known;
        }
        try {
            Answer answer = exchange(path, body);
            outage = null;
            return answer;
        } catch (DeltafeedException e) {
            outage = e.isPassing() ? e : null;
            throw e;
        } finally {
            probe.release(known == null ? 0 : 1);
        }
    }

    DeltafeedException notARegistry(int status) {
        return ErrorCode.REGISTRY_DENIED.error(
                "%s answers with HTTP %d, and not as a schema registry does. Correct schemaRegistry.url; Apicurio's ends in /apis/ccompat/v7."
                        .formatted(config.url(), status));
    }

    private Answer exchange(String path, @Nullable JsonNode body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(config.url() + path))
                .header("Accept", MEDIA_TYPE + ", application/json");
        config.headers().forEach((name, value) -> request.setHeader(name, value.value()));
        if (body != null) {
            request.setHeader("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        }
        HttpResponse<byte[]> response =
                await(client().sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
        int status = response.statusCode();
        if (status == 401 || status == 403) {
            throw ErrorCode.REGISTRY_DENIED.error(
                    "The schema registry at %s refuses the login, or what it may do, with HTTP %d. Correct the login under schemaRegistry."
                            .formatted(config.url(), status));
        } else if (status >= 500 || status == 408 || status == 429) {
            throw unavailable("it answers with HTTP " + status);
        } else if (!ABOUT_THE_SCHEMA.contains(status)) {
            throw notARegistry(status);
        }
        try {
            JsonNode answer = Json.MAPPER.readTree(response.body());
            if (status != 200 && !answer.has("error_code")) {
                throw notARegistry(status);
            }
            return new Answer(status, answer);
        } catch (JacksonException e) {
            throw notARegistry(status);
        }
    }

    /** A request's own timeout would end with the response's headers. */
    private HttpResponse<byte[]> await(CompletableFuture<HttpResponse<byte[]>> response) {
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            if (Stream.iterate(e.getCause(), Objects::nonNull, Throwable::getCause)
                    .anyMatch(CertificateException.class::isInstance)) {
                throw ErrorCode.REGISTRY_DENIED.error(
                        "The certificate of the schema registry at " + config.url()
                                + " is not trusted, or is for another host. Name its authority's PEM file in schemaRegistry.caFile.");
            }
            throw unavailable(
                    e.getCause() instanceof SSLException
                            ? "it does not speak TLS"
                            : "no connection can be made, or it was broken off");
        } catch (TimeoutException e) {
            throw unavailable("it has not answered within " + TIMEOUT.toSeconds() + " s");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable("waiting for it was interrupted");
        } finally {
            response.cancel(true);
        }
    }

    private DeltafeedException unavailable(String reason) {
        return ErrorCode.REGISTRY_UNAVAILABLE.error(
                "The schema registry at " + config.url() + " cannot be reached: " + reason + ".");
    }

    /** It follows no redirect, which would take the login along. */
    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
            config.caFile().map(RegistryHttp::trusting).ifPresent(builder::sslContext);
            client = builder.build();
        }
        return client;
    }

    private static SSLContext trusting(Path caFile) {
        try (InputStream pem = Files.newInputStream(caFile)) {
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("ca-" + authorities.size(), certificate);
            }
            if (authorities.size() == 0) {
                throw new CertificateException();
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "schemaRegistry.caFile, " + caFile + ", cannot be read, or holds no PEM certificate.", e);
        }
    }
}

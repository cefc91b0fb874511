package io.deltafeed.storage.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.utils.DateUtils;

/**
 * Requests that read, sent straight through the SDK's HTTP client. A lake has thousands of small files and folders, and
 * the SDK's pipeline of interceptors, rules and metrics takes a new process longer than the rest of reading one.
 *
 * @param bucketUrl object keys are appended to it
 * @param login adds the credentials, anew for each attempt
 */
record ObjectRequests(SdkHttpClient http, StoreClock clock, URI bucketUrl, UnaryOperator<SdkHttpRequest> login) {
    private static final Pattern ERROR_CODE = Pattern.compile("<Code>\\s*(\\w+)\\s*</Code>");
    private static final int MAX_ERROR_BYTES = 16 << 10;
    private static final BackoffStrategy BACKOFF =
            BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(1));

    /** A successful answer. */
    record Response(SdkHttpResponse head, AbortableInputStream body) {
        String header(String name) {
            return head.firstMatchingHeader(name).orElse("");
        }
    }

    /** It runs within the attempt, so an answer that breaks off while it is read is asked for again. */
    interface Reading<T> {
        T of(Response response) throws IOException;
    }

    Optional<StoredFile> stat(Location file) {
        return send(aboutFile(SdkHttpMethod.HEAD, file), file, Set.of(404), response -> {
            long modifiedMillis = response.head()
                    .firstMatchingHeader("Last-Modified")
                    .map(time -> DateUtils.parseRfc822Date(time).toEpochMilli())
                    .orElse(0L);
            return new StoredFile(
                    file, lengthOf(file, response), modifiedMillis, Bucket.tagOf(response.header("ETag")));
        });
    }

    Optional<Bucket.Body> read(Location file, long start, long end) {
        SdkHttpRequest.Builder request = aboutFile(SdkHttpMethod.GET, file);
        Optional.ofNullable(Bucket.rangeHeader(start, end)).ifPresent(range -> request.putHeader("Range", range));
        return send(request, file, Set.of(416), response -> {
            if (start > 0 && response.header("Content-Range").isEmpty()) {
                throw transformed(file, response);
            }
            return new Bucket.Body(
                    response.body(),
                    lengthOf(file, response),
                    Bucket.tagOf(response.header("ETag")),
                    response.body()::abort);
        });
    }

    /** A GET of the bucket itself, with that query. */
    SdkHttpRequest.Builder aboutBucket(Map<String, String> query) {
        String path = bucketUrl.getRawPath();
        SdkHttpRequest.Builder request = to(path.equals("/") ? path : path.substring(0, path.length() - 1))
                .method(SdkHttpMethod.GET);
        query.forEach(request::putRawQueryParameter);
        return request;
    }

    /** Empty if the answer has one of the statuses that mean "nothing there". */
    <T> Optional<T> send(SdkHttpRequest.Builder request, Location subject, Set<Integer> nothing, Reading<T> reading) {
        for (int attempt = 1; ; attempt++) {
            Duration signedLead = clock.lead();
            SdkHttpRequest authorized = login.apply(request.build());
            try {
                return attempt(authorized, subject, nothing, reading);
            } catch (DeltafeedException failure) {
                boolean mayPass = failure.isPassing() || !clock.lead().equals(signedLead);
                if (!mayPass || attempt == Timeouts.ATTEMPTS || !pauseBefore(attempt + 1)) {
                    throw failure;
                }
            }
        }
    }

    private SdkHttpRequest.Builder aboutFile(SdkHttpMethod method, Location file) {
        return to(bucketUrl.getRawPath() + UriPaths.encode(file.path())).method(method);
    }

    private SdkHttpRequest.Builder to(String encodedPath) {
        return SdkHttpRequest.builder()
                .protocol(bucketUrl.getScheme())
                .host(bucketUrl.getHost())
                .port(bucketUrl.getPort())
                .encodedPath(encodedPath)
                .putHeader("User-Agent", "deltafeed");
    }

    private <T> Optional<T> attempt(
            SdkHttpRequest request, Location subject, Set<Integer> nothing, Reading<T> reading) {
        try {
            HttpExecuteResponse answer = http.prepareRequest(
                            HttpExecuteRequest.builder().request(request).build())
                    .call();
            SdkHttpResponse head = answer.httpResponse();
            AbortableInputStream body = answer.responseBody().orElseGet(AbortableInputStream::createEmpty);
            clock.learnFrom(head);
            if (head.isSuccessful()) {
                return Optional.of(reading.of(new Response(head, body)));
            }
            String code = errorCode(body);
            if (nothing.contains(head.statusCode())) {
                return Optional.empty();
            }
            throw S3Objects.refusal(subject, head.statusCode(), code);
        } catch (IOException | IllegalStateException e) { // A pool that has been closed throws the latter.
            throw StorageErrors.unreachable(subject, e);
        }
    }

    /** A body that was read to its end has given its connection back, so only a longer one is cut off. */
    private static String errorCode(AbortableInputStream body) throws IOException {
        try {
            Matcher code = ERROR_CODE.matcher(new String(body.readNBytes(MAX_ERROR_BYTES), UTF_8));
            return code.find() ? code.group(1) : "";
        } finally {
            body.abort();
        }
    }

    /** False if the thread is interrupted. */
    private static boolean pauseBefore(int attempt) {
        try {
            Thread.sleep(BACKOFF.computeDelay(attempt).toMillis());
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static long lengthOf(Location file, Response response) {
        try {
            return Long.parseLong(response.header("Content-Length"));
        } catch (NumberFormatException absent) {
            throw transformed(file, response);
        }
    }

    private static DeltafeedException transformed(Location file, Response response) {
        response.body().abort();
        return StorageErrors.transformed(file);
    }
}

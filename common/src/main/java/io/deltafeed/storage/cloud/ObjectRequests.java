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
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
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
 * Requests for single objects, sent straight through the SDK's HTTP client. A log has thousands of small files, and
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

    private record Response(SdkHttpResponse head, AbortableInputStream body) {
        String header(String name) {
            return head.firstMatchingHeader(name).orElse("");
        }
    }

    Optional<StoredFile> stat(Location file) {
        Response response = send(SdkHttpMethod.HEAD, file, null, 404);
        if (response == null) {
            return Optional.empty();
        }
        long modifiedMillis = response.head()
                .firstMatchingHeader("Last-Modified")
                .map(time -> DateUtils.parseRfc822Date(time).toEpochMilli())
                .orElse(0L);
        return Optional.of(
                new StoredFile(file, lengthOf(file, response), modifiedMillis, Bucket.tagOf(response.header("ETag"))));
    }

    Bucket.@Nullable Body read(Location file, long start, long end) {
        Response response = send(SdkHttpMethod.GET, file, Bucket.rangeHeader(start, end), 416);
        if (response == null) {
            return null;
        } else if (start > 0 && response.header("Content-Range").isEmpty()) {
            throw transformed(file, response);
        }
        return new Bucket.Body(
                response.body(),
                lengthOf(file, response),
                Bucket.tagOf(response.header("ETag")),
                response.body()::abort);
    }

    /** Returns a successful response, or null for the status that means "nothing there". */
    private @Nullable Response send(SdkHttpMethod method, Location file, @Nullable String range, int nothingStatus) {
        SdkHttpRequest.Builder request = SdkHttpRequest.builder()
                .method(method)
                .protocol(bucketUrl.getScheme())
                .host(bucketUrl.getHost())
                .port(bucketUrl.getPort())
                .encodedPath(bucketUrl.getRawPath() + UriPaths.encode(file.path()))
                .putHeader("User-Agent", "deltafeed");
        if (range != null) {
            request.putHeader("Range", range);
        }
        for (int attempt = 1; ; attempt++) {
            Duration signedLead = clock.lead();
            SdkHttpRequest authorized = login.apply(request.build());
            try {
                return attempt(authorized, file, nothingStatus);
            } catch (DeltafeedException failure) {
                boolean mayPass = failure.isPassing() || !clock.lead().equals(signedLead);
                if (!mayPass || attempt == Timeouts.ATTEMPTS || !pauseBefore(attempt + 1)) {
                    throw failure;
                }
            }
        }
    }

    private @Nullable Response attempt(SdkHttpRequest request, Location file, int nothingStatus) {
        try {
            HttpExecuteResponse answer = http.prepareRequest(
                            HttpExecuteRequest.builder().request(request).build())
                    .call();
            Response response = new Response(
                    answer.httpResponse(), answer.responseBody().orElseGet(AbortableInputStream::createEmpty));
            clock.learnFrom(response.head());
            int status = response.head().statusCode();
            if (response.head().isSuccessful()) {
                return response;
            }
            String code = errorCode(response.body());
            if (status == nothingStatus) {
                return null;
            }
            throw S3Objects.refusal(file, status, code);
        } catch (IOException | IllegalStateException e) { // A pool that has been closed throws the latter.
            throw StorageErrors.unreachable(file, e);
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

package io.deltafeed.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.core.util.CoreUtils;
import io.deltafeed.storage.cloud.S3Connections;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Sends the Azure SDK's requests through the same kind of connection pool as the other clouds use. The SDK's own client
 * cannot be closed, and reads each response on threads that the whole JVM shares.
 */
final class AzureHttp implements HttpClient, AutoCloseable {
    private static final String STREAMS = "deltafeed-streams";

    /** For a request whose body the caller reads as a stream, and closes. Any other response is read whole. */
    static final Context STREAMING = new Context(STREAMS, true);

    private final SdkHttpClient connections = S3Connections.httpBuilder().build();

    @Override
    public Mono<HttpResponse> send(HttpRequest request) {
        return Mono.fromCallable(() -> exchange(request, false));
    }

    @Override
    public HttpResponse sendSync(HttpRequest request, Context context) {
        try {
            return exchange(request, context.getData(STREAMS).isPresent());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        connections.close();
    }

    private HttpResponse exchange(HttpRequest request, boolean streams) throws IOException {
        SdkHttpRequest.Builder head = SdkHttpRequest.builder()
                .method(SdkHttpMethod.valueOf(request.getHttpMethod().name()))
                .uri(URI.create(request.getUrl().toString()))
                .clearQueryParameters();
        // The builder's own parsing would turn "prefix=" into "prefix", which the request's signature does not cover.
        CoreUtils.parseQueryParameters(request.getUrl().getQuery())
                .forEachRemaining(parameter -> head.appendRawQueryParameter(
                        URLDecoder.decode(parameter.getKey(), UTF_8), URLDecoder.decode(parameter.getValue(), UTF_8)));
        request.getHeaders().forEach(header -> head.putHeader(header.getName(), header.getValue()));
        BinaryData content = request.getBodyAsBinaryData();
        HttpExecuteResponse answer = connections
                .prepareRequest(HttpExecuteRequest.builder()
                        .request(head.build())
                        .contentStreamProvider(content == null ? null : content.toReplayableBinaryData()::toStream)
                        .build())
                .call();
        AbortableInputStream body = answer.responseBody().orElseGet(AbortableInputStream::createEmpty);
        if (streams && answer.httpResponse().isSuccessful()) {
            return new Response(request, answer.httpResponse(), BinaryData.fromStream(body), body::abort);
        }
        try (body) {
            return new Response(request, answer.httpResponse(), BinaryData.fromBytes(body.readAllBytes()), () -> {});
        }
    }

    private static final class Response extends HttpResponse {
        private final int status;
        private final HttpHeaders headers;
        private final BinaryData body;
        private final Runnable abort;

        Response(HttpRequest request, SdkHttpResponse head, BinaryData body, Runnable abort) {
            super(request);
            this.status = head.statusCode();
            this.headers = new HttpHeaders().setAll(head.headers());
            this.body = body;
            this.abort = abort;
        }

        @Override
        public int getStatusCode() {
            return status;
        }

        @Override
        @Deprecated
        public @Nullable String getHeaderValue(String name) {
            return headers.getValue(HttpHeaderName.fromString(name));
        }

        @Override
        public HttpHeaders getHeaders() {
            return headers;
        }

        @Override
        public BinaryData getBodyAsBinaryData() {
            return body;
        }

        @Override
        public InputStream getBodyAsInputStreamSync() {
            return body.toStream();
        }

        @Override
        public Flux<ByteBuffer> getBody() {
            return body.toFluxByteBuffer();
        }

        @Override
        public Mono<byte[]> getBodyAsByteArray() {
            return Mono.fromSupplier(body::toBytes).filter(bytes -> bytes.length > 0);
        }

        @Override
        public Mono<String> getBodyAsString() {
            return getBodyAsString(UTF_8);
        }

        @Override
        public Mono<String> getBodyAsString(Charset charset) {
            return getBodyAsByteArray().map(bytes -> new String(bytes, charset));
        }

        @Override
        public void close() {
            abort.run();
        }
    }
}

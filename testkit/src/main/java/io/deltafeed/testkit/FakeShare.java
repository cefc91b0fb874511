package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A sharing server as others run one, on loopback. It takes its answers from a real server, and then does to them what a test
 * asks for. It also stands in for that server's storage, under URLs of its own.
 */
public final class FakeShare implements AutoCloseable {
    /** It is in every file's URL, so that a search of any text shows whether one has leaked. */
    public static final String SIGNATURE = "QZXSIGNATURE";

    private static final String CAPABILITIES = "delta-sharing-capabilities";
    private static final String FILES = "/store/";
    private static final List<String> PASSED_ON = List.of(
            "authorization",
            CAPABILITIES,
            "fileidhash",
            "range",
            "content-type",
            "content-range",
            "delta-table-version",
            "retry-after");
    private static final Pattern FILE_URL = Pattern.compile("\"(url|path|pathOrInlineDv)\":\"(http[^\"]+)\"");
    private static final Pattern PAGE_TOKEN = Pattern.compile("fake-(\\d+)-(\\d+)");

    /** The names of its headers are in lower case. */
    public record Request(
            String method, String target, Map<String, String> headers, String body, long nanos, int clientPort) {
        public boolean isDownload() {
            return target.startsWith(FILES);
        }

        public boolean listsFiles() {
            return target.endsWith("/query") || target.contains("/changes?");
        }
    }

    /** The connection is dropped after {@code sentBytes} of the body. */
    @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
    public record Reply(int status, Map<String, String> headers, byte[] body, int sentBytes) {
        public static Reply of(int status, String body) {
            return new Reply(status, Map.of(), new byte[0], 0).withText(body);
        }

        public String text() {
            return new String(body, UTF_8);
        }

        public Reply withText(String text) {
            byte[] bytes = text.getBytes(UTF_8);
            return new Reply(status, headers, bytes, bytes.length);
        }

        /** A null value removes the header. */
        public Reply with(String header, @Nullable String value) {
            Map<String, String> changed = new HashMap<>(headers);
            changed.compute(header, (name, old) -> value);
            return new Reply(status, changed, body, sentBytes);
        }

        public Reply cutAt(int bytes) {
            return new Reply(status, headers, body, bytes);
        }
    }

    /** Decides the reply to a request. The supplier gives the one that it would have had. */
    public interface Handler extends BiFunction<Request, Supplier<Reply>, Reply> {}

    private final URI upstream;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final List<Request> requests = Collections.synchronizedList(new ArrayList<>());
    private final List<String> realUrls = Collections.synchronizedList(new ArrayList<>());
    private final List<Reply> pagedAnswers = Collections.synchronizedList(new ArrayList<>());
    private final Set<String> expiredUrls = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> faultsByRequest = new ConcurrentHashMap<>();
    private volatile int firstValidUrl;
    private volatile boolean isOld;
    private volatile @Nullable Random chance;
    private volatile Handler handler = (request, usual) -> usual.get();
    private volatile UnaryOperator<String> fileUrls = UnaryOperator.identity();

    /** Stands in front of the real server at that endpoint. */
    public FakeShare(URI upstream) {
        this.upstream = upstream;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    /** Writes a profile file of version 1. */
    public static Path profile(Path file, Object endpoint, String token) {
        try {
            return Files.writeString(
                    file,
                    JsonMapper.shared()
                            .writeValueAsString(Map.of(
                                    "shareCredentialsVersion",
                                    1,
                                    "endpoint",
                                    endpoint.toString(),
                                    "bearerToken",
                                    token)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public String endpoint() {
        return "http://127.0.0.1:" + port() + "/sharing";
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** From now on it knows no capabilities, no {@code fileidhash} and no {@code waitSeconds}, so it answers in parquet format. */
    public FakeShare asOldServer() {
        isOld = true;
        return this;
    }

    /** From now on it shuffles files, pages by one, cuts or fails some responses, and expires some URLs. */
    public FakeShare misbehave(long seed) {
        chance = new Random(seed);
        return this;
    }

    public FakeShare handle(Handler other) {
        handler = other;
        return this;
    }

    /** Changes the text of each successful answer that lists files. */
    public FakeShare editLines(UnaryOperator<String> edit) {
        return handle((request, usual) -> {
            Reply reply = usual.get();
            return request.listsFiles() && reply.status() == 200 ? reply.withText(edit.apply(reply.text())) : reply;
        });
    }

    public FakeShare editUrls(UnaryOperator<String> edit) {
        fileUrls = edit;
        return this;
    }

    /** Every URL that has been given out so far stops working. */
    public void expireUrls() {
        firstValidUrl = realUrls.size();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        Map<String, String> headers = new HashMap<>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Request request = new Request(
                exchange.getRequestMethod(),
                exchange.getRequestURI().toString(),
                headers,
                body,
                System.nanoTime(),
                exchange.getRemoteAddress().getPort());
        requests.add(request);
        Reply reply = handler.apply(
                request, () -> withFaults(request, request.isDownload() ? download(request) : answer(request)));
        reply.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(reply.status(), reply.body().length == 0 ? -1 : reply.body().length);
        exchange.getResponseBody().write(reply.body(), 0, reply.sentBytes());
        exchange.getResponseBody().flush();
        // The server drops the connection if bytes are missing.
        exchange.getResponseBody().close();
    }

    private Reply download(Request request) {
        int number = Integer.parseInt(request.target().replaceFirst(FILES + "(\\d+).*", "$1"));
        String realUrl = realUrls.get(number);
        Random random = chance;
        if (random != null
                && random.nextInt(5) == 0
                && faultsByRequest.merge(URI.create(realUrl).getPath(), 1, Integer::sum) <= 2) {
            expiredUrls.add(request.target());
        }
        return number < firstValidUrl || expiredUrls.contains(request.target())
                ? Reply.of(403, "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>")
                : forward(request, realUrl);
    }

    private Reply answer(Request request) {
        Matcher token = PAGE_TOKEN.matcher(request.target() + request.body());
        if (token.find()) {
            return page(Integer.parseInt(token.group(1)), Integer.parseInt(token.group(2)));
        }
        String target = request.target().substring("/sharing".length());
        Reply real = forward(request, upstream + (isOld ? target.replaceFirst("&waitSeconds=\\d+", "") : target));
        if (real.status() != 200 || !request.listsFiles()) {
            return real;
        }
        Reply reply = real.withText(FILE_URL.matcher(real.text())
                .replaceAll(
                        url -> Matcher.quoteReplacement("\"" + url.group(1) + "\":\"" + ownUrl(url.group(2)) + "\"")));
        Random random = chance;
        if (random == null) {
            return reply;
        }
        List<String> lines = new ArrayList<>(reply.text()
                .lines()
                .filter(line -> !line.startsWith("{\"endStreamAction"))
                .toList());
        Collections.shuffle(lines.subList(2, lines.size()), random);
        synchronized (pagedAnswers) {
            pagedAnswers.add(reply.withText(String.join("\n", lines)));
            return page(pagedAnswers.size() - 1, 2);
        }
    }

    private String ownUrl(String realUrl) {
        synchronized (realUrls) {
            realUrls.add(realUrl);
            return fileUrls.apply("http://127.0.0.1:" + port() + FILES + (realUrls.size() - 1) + "?sig=" + SIGNATURE);
        }
    }

    private Reply page(int answer, int index) {
        Reply whole = pagedAnswers.get(answer);
        List<String> lines = whole.text().lines().toList();
        String next = index + 1 < lines.size() ? "\"nextPageToken\":\"fake-" + answer + "-" + (index + 1) + "\"" : "";
        return whole.withText(lines.get(0) + "\n" + lines.get(1) + "\n"
                + (index < lines.size() ? lines.get(index) + "\n" : "") + "{\"endStreamAction\":{" + next + "}}\n");
    }

    /** No request is spoiled twice in a row, so that a client which retries gets through. */
    private Reply withFaults(Request request, Reply reply) {
        Random random = chance;
        String key = request.target() + request.body();
        if (random == null
                || faultsByRequest.remove(key) != null
                || reply.status() / 100 != 2
                || random.nextInt(25) > 0) {
            return reply;
        }
        faultsByRequest.put(key, 1);
        int fault = random.nextInt(5);
        boolean promisesEnd = reply.headers().getOrDefault(CAPABILITIES, "").contains("includeendstreamaction");
        String head = reply.text().lines().limit(2).collect(joining("\n", "", "\n"));
        if (fault == 0 && promisesEnd) {
            return reply.withText(head);
        } else if (fault == 1 && request.listsFiles()) {
            return reply.withText(head + "{\"endStreamAction\":{\"errorMessage\":\"Try again.\"}}\n");
        } else if (fault == 2 || reply.body().length == 0) {
            return Reply.of(random.nextBoolean() ? 429 : 503, "").with("retry-after", "0");
        }
        return reply.cutAt(random.nextInt(reply.body().length));
    }

    private Reply forward(Request request, String url) {
        HttpRequest.Builder real = HttpRequest.newBuilder(URI.create(url))
                .method(request.method(), HttpRequest.BodyPublishers.ofString(request.body()));
        PASSED_ON.stream()
                .filter(name -> request.headers().containsKey(name)
                        && !(isOld && (name.equals(CAPABILITIES) || name.equals("fileidhash"))))
                .forEach(name -> real.header(name, request.headers().getOrDefault(name, "")));
        try {
            HttpResponse<byte[]> response = http.send(real.build(), HttpResponse.BodyHandlers.ofByteArray());
            Map<String, String> headers = new HashMap<>();
            PASSED_ON.forEach(name -> response.headers().firstValue(name).ifPresent(value -> headers.put(name, value)));
            headers.keySet().removeIf(name -> isOld && name.equals(CAPABILITIES));
            return new Reply(response.statusCode(), headers, response.body(), response.body().length);
        } catch (IOException | InterruptedException e) {
            return Reply.of(502, "");
        }
    }
}

package io.deltafeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.broker.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** As much of S3 as the {@link Rehearsal} asks for, on loopback: each folder under the root is a bucket. */
record FolderAsS3(Path root) {
    private static final String ITEM = """
            <Contents><Key>%s</Key><Size>%d</Size><LastModified>2025-01-01T00:00:00Z</LastModified></Contents>""";

    /** Returns its endpoint. It runs until the process ends. */
    static URI serve(Path root) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", new FolderAsS3(root.toAbsolutePath())::answer);
        server.start();
        return URI.create("http://" + Loopback.HOST + ":" + server.getAddress().getPort());
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Path path = root.resolve(exchange.getRequestURI().getPath().substring(1))
                    .normalize();
            String range = exchange.getRequestHeaders().getFirst("Range");
            if (!path.startsWith(root) || !Files.exists(path)) {
                send(exchange, 404, new byte[0]);
            } else if (Files.isDirectory(path)) {
                send(exchange, 200, logListing(path).getBytes(UTF_8));
            } else if (range == null) {
                send(exchange, 200, Files.readAllBytes(path));
            } else {
                sendRange(exchange, Files.readAllBytes(path), range.split("[=-]", -1));
            }
        }
    }

    /** Only logs are ever listed, and the client leaves out the names that it did not ask for. */
    private static String logListing(Path bucket) throws IOException {
        try (Stream<Path> files = Files.walk(bucket)) {
            return files.filter(
                            file -> file.getParent() != null && file.getParent().endsWith("_delta_log"))
                    .sorted()
                    .map(file -> ITEM.formatted(
                            bucket.relativize(file), file.toFile().length()))
                    .collect(joining("", "<ListBucketResult>", "</ListBucketResult>"));
        }
    }

    private static void sendRange(HttpExchange exchange, byte[] file, String[] range) throws IOException {
        int start = Integer.parseInt(range[1]);
        int end = range[2].isEmpty() ? file.length : Math.min(Integer.parseInt(range[2]) + 1, file.length);
        exchange.getResponseHeaders().set("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + file.length);
        send(exchange, 206, Arrays.copyOfRange(file, start, end));
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().set("Content-Length", String.valueOf(body.length));
            exchange.getResponseHeaders().set("Last-Modified", "Wed, 01 Jan 2025 00:00:00 GMT");
            exchange.sendResponseHeaders(status, -1);
        } else {
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}

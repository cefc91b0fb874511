package io.deltafeed.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import tools.jackson.databind.json.JsonMapper;

/** The client of every HTTP measure. It blocks and keeps connections, which costs the shared cores least. */
public final class Http {
    private static final String CAPABILITIES = "delta-sharing-capabilities";
    private static final String DELTA_FORMAT = "responseformat=delta";
    private static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[256 << 10]);

    static {
        System.setProperty("http.maxConnections", "128");
    }

    private Http() {}

    public record Timed(double seconds, long bytes) {}

    /** From the request to the last byte. The body is dropped. */
    public static Timed time(URI url) throws IOException {
        byte[] buffer = BUFFER.get();
        long start = System.nanoTime();
        long bytes = 0;
        try (InputStream body = open(url)) {
            for (int read; (read = body.read(buffer)) >= 0; ) {
                bytes += read;
            }
        }
        return new Timed((System.nanoTime() - start) / 1e9, bytes);
    }

    /** As {@link #time}, by curl's own clock. */
    public static Timed timeWithCurl(URI url) throws IOException, InterruptedException {
        Process curl = new ProcessBuilder(
                        "curl",
                        "-sSf",
                        "--noproxy",
                        "*",
                        "-o",
                        "/dev/null",
                        "-w",
                        "%{time_total} %{size_download}",
                        "-H",
                        CAPABILITIES + ": " + DELTA_FORMAT,
                        url.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String[] figures = new String(curl.getInputStream().readAllBytes(), UTF_8).split(" ", -1);
        if (curl.waitFor() != 0) {
            throw new IOException("curl failed for " + url);
        }
        return new Timed(Double.parseDouble(figures[0]), Long.parseLong(figures[1]));
    }

    public static long countLines(URI url) throws IOException {
        byte[] buffer = BUFFER.get();
        long lines = 0;
        try (InputStream body = open(url)) {
            for (int read; (read = body.read(buffer)) >= 0; ) {
                for (int i = 0; i < read; i++) {
                    lines += buffer[i] == '\n' ? 1 : 0;
                }
            }
        }
        return lines;
    }

    /** Fails unless the status is a success. */
    public static InputStream open(URI url) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        connection.setRequestProperty(CAPABILITIES, DELTA_FORMAT);
        return connection.getInputStream();
    }

    /** Sends JSON. Returns whether that succeeded. */
    static boolean put(URI url, Object body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        connection.setRequestMethod("PUT");
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        JsonMapper.shared().writeValue(connection.getOutputStream(), body);
        return connection.getResponseCode() / 100 == 2;
    }

    static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }
}

package io.deltafeed.benchmarks.rig;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;

/** Stands before an S3 server, counts the requests and delays each. Only for requests without a body. */
public final class StorageProxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final String END_OF_REQUEST = "\r\n\r\n";

    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    private final LongAdder requests = new LongAdder();
    private final LongAdder listings = new LongAdder();
    private final URI target;
    private final Duration delay;

    public StorageProxy(URI target, Duration delay) throws IOException {
        this.target = target;
        this.delay = delay;
        untilClosed(this::accept);
    }

    public URI endpoint() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    public long requests() {
        return requests.sum();
    }

    /** Those of the requests that list a folder. */
    public long listings() {
        return listings.sum();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private boolean accept() throws IOException {
        Socket client = listener.accept();
        Socket server = new Socket(target.getHost(), target.getPort());
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        untilClosed(() -> relay(client, server, true));
        untilClosed(() -> relay(server, client, false));
        return true;
    }

    private boolean relay(Socket from, Socket to, boolean carriesRequests) throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
                String request = carriesRequests ? new String(buffer, 0, read, US_ASCII) : "";
                if (request.contains("list-type=2")) {
                    listings.increment();
                }
                if (request.endsWith(END_OF_REQUEST)) {
                    requests.increment();
                    Thread.sleep(delay.toMillis());
                }
                to.getOutputStream().write(buffer, 0, read);
            }
        }
        return false;
    }

    /** Repeats a step on a thread of its own, until it says no or its socket is closed. */
    private static void untilClosed(Callable<Boolean> step) {
        Thread thread = new Thread(() -> {
            try {
                while (step.call()) {}
            } catch (Exception closed) {
                // The other end sees its connection close, and reports that if it matters.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}

package io.deltafeed.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes connections on to a server on loopback. Cutting it is an outage for those who use it, and for nobody else. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final URI server;
    private volatile boolean isCut;
    private volatile CountDownLatch thaw = new CountDownLatch(0);

    @SuppressWarnings("FutureReturnValueIgnored") // It ends when the listener is closed.
    public Relay(URI server) throws IOException {
        this.server = server;
        threads.submit(this::accept);
    }

    /** The server's URL, with this relay's port. */
    public String url() {
        return server.toString().replace(":" + server.getPort(), ":" + listener.getLocalPort());
    }

    /** Each connection breaks at its next bytes. */
    public void cut() {
        isCut = true;
    }

    /** Connections stay open, and nothing passes. */
    public void freeze() {
        thaw = new CountDownLatch(1);
    }

    public void mend() {
        thaw.countDown();
        isCut = false;
    }

    @Override
    public void close() throws IOException {
        thaw.countDown();
        listener.close();
        threads.shutdown();
    }

    private Void accept() throws IOException {
        while (true) {
            Socket near = listener.accept();
            Socket far = new Socket(InetAddress.getLoopbackAddress(), server.getPort());
            threads.execute(() -> copy(near, far));
            threads.execute(() -> copy(far, near));
        }
    }

    private void copy(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[16 << 10];
            for (int read = from.getInputStream().read(buffer);
                    read >= 0 && !isCut;
                    read = from.getInputStream().read(buffer)) {
                thaw.await();
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException | InterruptedException closed) {
            // The other end sees its connection close.
        }
    }
}

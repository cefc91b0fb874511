package io.deltafeed.soak;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Accepts connections on a loopback port, and never answers. Closing it breaks them. */
final class SilentServer implements AutoCloseable {
    private final List<Socket> accepted = new CopyOnWriteArrayList<>();
    private final Thread acceptor = new Thread(this::acceptUntilClosed, "silent-server");
    private final ServerSocket listener;

    SilentServer(int port) throws IOException {
        listener = new ServerSocket(port, 1024, InetAddress.getLoopbackAddress());
        acceptor.start();
    }

    /** How many it has accepted so far. */
    int connections() {
        return accepted.size();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        listener.close();
        acceptor.join();
        for (Socket socket : accepted) {
            socket.close();
        }
    }

    private void acceptUntilClosed() {
        try {
            while (true) {
                accepted.add(listener.accept());
            }
        } catch (IOException closed) {
            // Closing the listener is the only way to end a wait for a connection.
        }
    }
}

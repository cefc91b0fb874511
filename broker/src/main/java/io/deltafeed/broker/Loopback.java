package io.deltafeed.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for servers that have to know theirs before they start. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the ranges from which systems serve outgoing connections, so none takes a port while its server restarts.
    private static final int FIRST_PORT = 12_000;
    private static final int PORTS = 20_000;
    private static final int ATTEMPTS = 100;

    private static final AtomicInteger next =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    private Loopback() {}

    /** A port that is free now, and that this process has not been given lately. */
    public static int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = FIRST_PORT + next.getAndIncrement() % PORTS;
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                if (attempt == ATTEMPTS) {
                    throw new UncheckedIOException("No free port on " + HOST, taken);
                }
            }
        }
    }
}

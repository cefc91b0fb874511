package io.deltafeed.remote;

import io.deltafeed.core.Threads;
import java.net.http.HttpClient;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

/** The JDK's HTTP clients, each of which has a thread. Peers that trust the same authorities share one. Thread-safe. */
public final class HttpClients implements AutoCloseable {
    private final ExecutorService threads = Threads.unlimitedPool("http");
    private final Map<List<Certificate>, HttpClient> clients = new HashMap<>();

    /** Empty after closing. The client follows no redirect, which would take the login along. */
    synchronized Optional<HttpClient> trusting(List<Certificate> authorities) {
        return threads.isShutdown() ? Optional.empty() : Optional.of(clients.computeIfAbsent(authorities, this::open));
    }

    @Override
    public synchronized void close() {
        clients.values().forEach(HttpClients::shutDown);
        clients.clear();
        threads.shutdownNow();
    }

    private HttpClient open(List<Certificate> authorities) {
        HttpClient.Builder client = Proxies.ofProcess().newClient().executor(threads);
        return (authorities.isEmpty() ? client : client.sslContext(Trust.contextOf(authorities))).build();
    }

    private static void shutDown(HttpClient client) {
        try {
            HttpClient.class.getMethod("shutdownNow").invoke(client);
        } catch (ReflectiveOperationException beforeJava21) {
            // There a client closes when its thread is interrupted, whose number ends the client's text.
            String name = client.toString().replaceFirst(".*\\((\\d+)\\)", "HttpClient-$1-SelectorManager");
            Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals(name))
                    .forEach(Thread::interrupt);
        }
    }
}

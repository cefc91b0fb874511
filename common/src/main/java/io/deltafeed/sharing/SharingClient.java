package io.deltafeed.sharing;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.deltafeed.core.Threads;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.remote.PinnedHttp;
import io.deltafeed.remote.Resolver;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;

/** A process's connections to other people's shares, and its threads that wait there for commits. Thread-safe. */
public final class SharingClient implements AutoCloseable {
    /** Each waiting request holds a thread. Tables beyond this number are polled. */
    private static final int MAX_WAITING_TABLES = 64;

    private record Key(String profileFile, SharingSettings settings) {}

    private final PinnedHttp http;
    private final HttpClients tokenClients;
    private final ExecutorService threads = Threads.unlimitedPool("share-wait");
    private final Semaphore freeThreads = new Semaphore(MAX_WAITING_TABLES);

    /** The tables of one profile share a login, and each pause that its server asks for. */
    private final LoadingCache<Key, SharingServer> servers = Caffeine.newBuilder()
            .weakValues()
            .executor(Runnable::run)
            .build(key -> new SharingServer(key.profileFile(), key.settings(), this));

    public SharingClient(Resolver resolver, HttpClients tokenClients) {
        this.http = new PinnedHttp(resolver);
        this.tokenClients = tokenClients;
    }

    public SharingServer serverOf(String profileFile, SharingSettings settings) {
        return servers.get(new Key(profileFile, settings));
    }

    ShareLogin logIn(Path file, ShareProfile profile, SharingSettings settings) {
        return new ShareLogin(file, profile, settings, http, tokenClients);
    }

    /** Runs the work on a thread of its own. Returns false if all are taken. */
    boolean startWaiting(Runnable work) {
        if (!freeThreads.tryAcquire()) {
            return false;
        }
        threads.execute(() -> {
            try {
                work.run();
            } finally {
                freeThreads.release();
            }
        });
        return true;
    }

    boolean isClosed() {
        return threads.isShutdown();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        http.close();
    }
}

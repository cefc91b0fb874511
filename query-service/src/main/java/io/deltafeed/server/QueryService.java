package io.deltafeed.server;

import io.deltafeed.config.Config;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Delta Sharing server. Its configuration is all that it heeds: Spring's properties are not read. */
public final class QueryService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueryService.class);
    private static final int MIN_SAFE_KEY_LENGTH = 16;

    private final Backend backend;
    private final Listener listener;

    /** The settings in use, with the port as the file gave it. */
    private ServerConfig running;

    private QueryService(Config config, Clock clock) {
        this.running = config.server();
        this.backend = new Backend(config, clock);
        try {
            this.listener = new Listener(running, backend);
        } catch (RuntimeException e) {
            backend.close();
            throw e;
        }
        serve(config);
    }

    /** Returns once it answers. Fails with {@code INVALID_CONFIGURATION} if it cannot listen where it should. */
    public static QueryService start(Config config) {
        return start(config, Clock.systemUTC());
    }

    static QueryService start(Config config, Clock clock) {
        return new QueryService(config, clock);
    }

    public int port() {
        return listener.port();
    }

    /** The tables that it serves now, with those that it has found. */
    public List<TableConfig> tables() {
        return backend.catalog().config().tables();
    }

    /** The configuration in use, with the real port where it said 0. */
    public Config config() {
        return backend.catalog().inventory().declared();
    }

    /**
     * Serves new requests from a changed configuration; those under way end if it shares less with them. Settings of the listener
     * wait for a restart, but do not hold back the rest, which may revoke a token.
     *
     * @throws io.deltafeed.core.DeltafeedException if it would stop asking for tokens
     */
    public synchronized void reload(Config changed) {
        if (changed.access().open() && !config().access().open()) {
            throw ErrorCode.INVALID_CONFIGURATION.error("The changed configuration has neither 'authorization' nor"
                    + " 'recipients', so anyone could read every share. If that is meant, restart the server.");
        }
        running = changed.server().withListenerOf(running);
        boolean isRestartPending = !running.equals(changed.server());
        if (isRestartPending) {
            LOG.warn("Changes to host, port, endpoint, ssl, limits and requestTimeoutSeconds take effect at a restart");
        }
        backend.setRestartPending(isRestartPending);
        serve(changed.withServer(running));
    }

    /** Shows in the metrics that the configuration file has been rejected, or with an empty cause that it is in use. */
    public void showRejection(Optional<String> cause) {
        backend.setFileRejected(cause.isPresent());
    }

    private void serve(Config config) {
        if (config.signingKey()
                .filter(key -> key.value().length() < MIN_SAFE_KEY_LENGTH)
                .isPresent()) {
            LOG.warn("The signingKey is short enough to guess. Make one with: openssl rand -base64 32");
        }
        backend.serve(config.withPort(port()));
    }

    /** Answers those who wait with 204, and gives responses under way a few seconds to finish. */
    @Override
    public void close() {
        try (backend;
                listener) {
            backend.longPolls().close();
        }
    }
}

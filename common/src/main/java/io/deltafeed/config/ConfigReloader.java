package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands on each good change of a configuration file. It polls, because file events miss the swapped links of a mounted
 * volume, and it acts only on text that two polls saw, because half a file may be a valid one.
 */
public final class ConfigReloader implements AutoCloseable {
    /** Both services have a gauge of this name, which is 1 while their file is rejected. */
    public static final String REJECTED_METRIC = "deltafeed.configuration.rejected";

    /** Both services have a gauge of this name, which is 1 while a changed setting waits for a restart. */
    public static final String RESTART_PENDING_METRIC = "deltafeed.configuration.restart.pending";

    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final long POLL_MILLIS = 500;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Threads.named("reload"));
    private final Path file;
    private final Consumer<Config> onChange;
    private final Consumer<Optional<String>> onRejection;
    private Config current;
    private @Nullable String lastSeen;
    private @Nullable String lastTried;
    private Optional<String> rejection = Optional.empty();

    ConfigReloader(Path file, Config current, Consumer<Config> onChange, Consumer<Optional<String>> onRejection) {
        this.file = file;
        this.current = current;
        this.onChange = onChange;
        this.onRejection = onRejection;
    }

    /**
     * Polls until closed.
     *
     * @param current what was loaded from the file
     * @param onChange called on one thread; it refuses a change by throwing
     */
    public static ConfigReloader watch(Path file, Config current, Consumer<Config> onChange) {
        return watch(file, current, onChange, rejection -> {});
    }

    /**
     * Polls until closed, and also reports each change that is rejected.
     *
     * @param onRejection is told why the file is not in use, and with an empty value that it is in use again
     */
    @SuppressWarnings("FutureReturnValueIgnored") // poll() lets nothing escape.
    public static ConfigReloader watch(
            Path file, Config current, Consumer<Config> onChange, Consumer<Optional<String>> onRejection) {
        ConfigReloader reloader = new ConfigReloader(file, current, onChange, onRejection);
        reloader.timer.scheduleWithFixedDelay(reloader::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
        return reloader;
    }

    void poll() {
        String text = read();
        if (text != null && text.equals(lastSeen) && !text.equals(lastTried)) {
            lastTried = text;
            tryOut(text);
        }
        lastSeen = text;
    }

    private @Nullable String read() {
        try {
            return Config.read(file);
        } catch (DeltafeedException e) {
            // The file may come back with the same text, which then has to lift the rejection.
            lastTried = null;
            reject(e.getMessage());
            return null;
        }
    }

    private void tryOut(String text) {
        try {
            Config changed = Config.parse(text, file, System.getenv());
            if (!changed.equals(current)) {
                onChange.accept(changed);
            }
            if (!changed.equals(current) || rejection.isPresent()) {
                LOG.info("Reloaded {}", file);
            }
            current = changed;
            report(Optional.empty());
        } catch (DeltafeedException e) {
            reject(e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("The earlier configuration stays in use, since {} could not be applied", file, e);
            report(Optional.of(DeltafeedException.unexpected(e).getMessage()));
        }
    }

    private void reject(String cause) {
        if (!rejection.equals(Optional.of(cause))) {
            LOG.error("The earlier configuration stays in use. {}", cause);
            report(Optional.of(cause));
        }
    }

    private void report(Optional<String> found) {
        if (!found.equals(rejection)) {
            rejection = found;
            onRejection.accept(found);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}

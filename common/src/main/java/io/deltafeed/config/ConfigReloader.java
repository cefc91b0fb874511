package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import java.nio.file.Path;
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
    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final long POLL_MILLIS = 500;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Threads.named("reload"));
    private final Path file;
    private final Consumer<Config> onChange;
    private Config current;
    private @Nullable String lastSeen;
    private @Nullable String lastTried;
    private @Nullable String lastComplaint;

    ConfigReloader(Path file, Config current, Consumer<Config> onChange) {
        this.file = file;
        this.current = current;
        this.onChange = onChange;
    }

    /**
     * Polls until closed.
     *
     * @param current what was loaded from the file
     * @param onChange called on one thread; it refuses a change by throwing
     */
    @SuppressWarnings("FutureReturnValueIgnored") // poll() lets nothing escape.
    public static ConfigReloader watch(Path file, Config current, Consumer<Config> onChange) {
        ConfigReloader reloader = new ConfigReloader(file, current, onChange);
        reloader.timer.scheduleWithFixedDelay(reloader::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
        return reloader;
    }

    void poll() {
        try {
            String text = Config.read(file);
            if (text.equals(lastSeen) && !text.equals(lastTried)) {
                lastTried = text;
                lastComplaint = null;
                apply(Config.parse(text, file, System.getenv()));
            }
            lastSeen = text;
        } catch (DeltafeedException e) {
            if (!e.getMessage().equals(lastComplaint)) {
                lastComplaint = e.getMessage();
                LOG.error("The earlier configuration stays in use. {}", lastComplaint);
            }
        } catch (RuntimeException e) {
            LOG.error("The earlier configuration stays in use, since {} could not be applied", file, e);
        }
    }

    private void apply(Config changed) {
        if (!changed.equals(current)) {
            onChange.accept(changed);
            current = changed;
            LOG.info("Reloaded {}", file);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}

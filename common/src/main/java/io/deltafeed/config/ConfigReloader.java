package io.deltafeed.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Announces each good change of a configuration file. It polls, because file events miss the swapped links of a mounted
 * volume, and it acts only on text that two polls saw, because half a file may be a valid one. The files that
 * it refers to count as a part of it.
 *
 * <p>Of a rejected file it announces only what that takes away, so that a typo cannot keep a revoked token alive.
 */
public final class ConfigReloader implements AutoCloseable {
    /** Both services have a gauge of this name, which is 1 while their file is rejected. */
    public static final String REJECTED_METRIC = "deltafeed.configuration.rejected";

    /** Both services have a gauge of this name, which is 1 while a changed setting waits for a restart. */
    public static final String RESTART_PENDING_METRIC = "deltafeed.configuration.restart.pending";

    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final long POLL_MILLIS = 500;
    private static final int READINGS_TO_SETTLE = 2;

    /** A program that writes the file may leave it empty for a while, and an empty file would take everything away. */
    private static final int READINGS_TO_SETTLE_EMPTY = 20;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Threads.named("reload"));
    private final Path file;
    private final Consumer<Config> onChange;
    private final Consumer<Optional<String>> onRejection;
    private Config current;
    private byte @Nullable [] lastSeen;
    private Collection<String> referencedPaths = List.of();
    private Map<String, ReferencedFiles.Content> lastReferenced = Map.of();
    private long readings;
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
        byte[] bytes = read();
        boolean isSameText = Arrays.equals(bytes, lastSeen);
        if (!isSameText) {
            referencedPaths = bytes == null ? List.of() : ReferencedFiles.pathsIn(new String(bytes, UTF_8));
        }
        // The source keeps what it has read, so the contents that two polls agree on are those that get parsed.
        Source source = new Source(file, System.getenv());
        referencedPaths.forEach(source.files()::get);
        Map<String, ReferencedFiles.Content> referenced = source.files().contents();
        readings = isSameText && referenced.equals(lastReferenced) ? readings + 1 : 1;
        lastSeen = bytes;
        lastReferenced = referenced;
        if (bytes != null
                && (readings == READINGS_TO_SETTLE || (readings == READINGS_TO_SETTLE_EMPTY && isEmpty(bytes)))) {
            tryOut(bytes, source);
            // Only the parser finds a path that is written with YAML's escapes.
            referencedPaths = source.files().contents().keySet();
        }
    }

    private byte @Nullable [] read() {
        try {
            return Config.read(file);
        } catch (DeltafeedException e) {
            reject(e.getMessage());
            return null;
        }
    }

    private void tryOut(byte[] bytes, Source source) {
        try {
            Config changed = Config.parse(Config.decode(bytes, file), source);
            if (!changed.equals(current)) {
                onChange.accept(changed);
            }
            if (!changed.equals(current) || rejection.isPresent()) {
                LOG.info("Reloaded {}", file);
            }
            current = changed;
            report(Optional.empty());
        } catch (DeltafeedException e) {
            narrowBy(bytes, source);
            reject(e.getMessage());
        } catch (RuntimeException e) {
            narrowBy(bytes, source);
            LOG.error("The earlier configuration stays in use, since {} could not be applied", file, e);
            report(Optional.of(DeltafeedException.unexpected(e).getMessage()));
        }
    }

    /** It starts from the configuration in use, so a second rejected file gives nothing back. */
    private void narrowBy(byte[] rejected, Source source) {
        if (isEmpty(rejected) && readings < READINGS_TO_SETTLE_EMPTY) {
            return;
        }
        try {
            Config narrowed = current.narrowedBy(new String(rejected, UTF_8), source);
            if (!narrowed.equals(current)) {
                onChange.accept(narrowed);
                current = narrowed;
                LOG.info("The tokens, grants and data that {} takes away are withdrawn, though it is rejected", file);
            }
        } catch (RuntimeException bug) {
            LOG.error("What {} takes away could not be withdrawn. Mend the file", file, bug);
        }
    }

    private static boolean isEmpty(byte[] bytes) {
        return new String(bytes, UTF_8).isBlank();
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

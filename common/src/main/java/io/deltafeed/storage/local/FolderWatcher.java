package io.deltafeed.storage.local;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import io.deltafeed.core.Threads;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches any number of local folders with one thread. The system's events make it prompt. A look at each folder's
 * time every second covers what they miss: network disks, folders that appear or are replaced, the limit on watches.
 */
public final class FolderWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FolderWatcher.class);
    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Set<Subscription> subscriptions = new HashSet<>();
    // Two paths that lead to one folder share a key.
    private final Map<WatchKey, Set<Subscription>> byKey = new HashMap<>();
    private @Nullable WatchService events;
    private @Nullable Thread thread;
    private boolean isClosed;

    synchronized TableFiles.Watch watch(Path folder, Runnable onChange) {
        if (thread == null && !isClosed) {
            start();
        }
        Subscription subscription = new Subscription(folder, onChange);
        subscriptions.add(subscription);
        register(subscription);
        return subscription;
    }

    private void start() {
        try {
            events = FileSystems.getDefault().newWatchService();
        } catch (IOException e) {
            LOG.warn("Local tables are looked at once a second, since they cannot be watched: {}", e.getMessage());
        }
        WatchService source = events;
        thread = Threads.named("watcher").newThread(() -> run(source));
        thread.start();
    }

    private void run(@Nullable WatchService source) {
        try {
            for (long sweepAt = System.nanoTime() + SWEEP_NANOS; !Thread.interrupted(); ) {
                long waitNanos = sweepAt - System.nanoTime();
                if (waitNanos <= 0) {
                    sweep();
                    sweepAt = System.nanoTime() + SWEEP_NANOS;
                } else if (source == null) {
                    TimeUnit.NANOSECONDS.sleep(waitNanos);
                } else {
                    WatchKey key = source.poll(waitNanos, TimeUnit.NANOSECONDS);
                    if (key != null) {
                        subscribersOf(key).forEach(Subscription::tell);
                    }
                }
            }
        } catch (InterruptedException | ClosedWatchServiceException e) {
            LOG.debug("The watcher was closed");
        }
    }

    private synchronized List<Subscription> subscribersOf(WatchKey key) {
        key.pollEvents();
        key.reset();
        return List.copyOf(byKey.getOrDefault(key, Set.of()));
    }

    private void sweep() {
        List<Subscription> all;
        synchronized (this) {
            all = new ArrayList<>(subscriptions);
        }
        for (Subscription subscription : all) {
            String stamp = stampOf(subscription.folder);
            if (!stamp.equals(subscription.stamp)) {
                subscription.stamp = stamp;
                register(subscription);
                subscription.tell();
            }
        }
    }

    private static String stampOf(Path folder) {
        try {
            BasicFileAttributes found = Files.readAttributes(folder, BasicFileAttributes.class);
            return found.fileKey() + "/" + found.lastModifiedTime();
        } catch (IOException e) {
            return "absent";
        }
    }

    /** Gives the same key as before, unless the path now leads to another folder. */
    private synchronized void register(Subscription subscription) {
        if (events == null || !subscriptions.contains(subscription)) {
            return;
        }
        try {
            WatchKey key = subscription.folder.register(events, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
            if (!key.equals(subscription.key)) {
                release(subscription);
                subscription.key = key;
                byKey.computeIfAbsent(key, unused -> new HashSet<>()).add(subscription);
            }
        } catch (IOException e) {
            LOG.debug("{} is left to the sweep: {}", subscription.folder, e.toString());
        }
    }

    private synchronized void release(Subscription subscription) {
        WatchKey key = subscription.key;
        Set<Subscription> sharing = byKey.get(key);
        if (key != null && sharing != null && sharing.remove(subscription) && sharing.isEmpty()) {
            byKey.remove(key);
            key.cancel();
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        if (thread != null) {
            thread.interrupt();
        }
        if (events != null) {
            try {
                events.close();
            } catch (IOException e) {
                LOG.debug("Could not close the watch service", e);
            }
            events = null;
        }
    }

    private final class Subscription implements TableFiles.Watch {
        private final Path folder;
        private final Runnable onChange;
        private String stamp;
        private @Nullable WatchKey key;

        Subscription(Path folder, Runnable onChange) {
            this.folder = folder;
            this.onChange = onChange;
            this.stamp = stampOf(folder);
        }

        void tell() {
            try {
                onChange.run();
            } catch (RuntimeException e) {
                LOG.warn("A watcher of {} failed", folder, e);
            }
        }

        @Override
        public void close() {
            synchronized (FolderWatcher.this) {
                subscriptions.remove(this);
                release(this);
            }
        }
    }
}

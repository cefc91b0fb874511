package io.deltafeed.storage.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.storage.TableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderWatcherTest {
    @TempDir
    Path folder;

    @AutoClose
    final FolderWatcher watcher = new FolderWatcher();

    /** Counts a permit each time that the watcher calls while the file exists. */
    private Semaphore watchFor(Path file) {
        Semaphore seen = new Semaphore(0);
        watcher.watch(file.getParent(), () -> seen.release(Files.exists(file) ? 1 : 0));
        return seen;
    }

    private static void await(Semaphore seen) throws InterruptedException {
        assertThat(seen.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void oneThreadWatchesAThousandFolders() throws Exception {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Set<Integer> told = ConcurrentHashMap.newKeySet();
        CountDownLatch all = new CountDownLatch(1000);
        for (int i = 0; i < 1000; i++) {
            int table = i;
            watcher.watch(Files.createDirectory(folder.resolve("t" + i)), () -> {
                threads.add(Thread.currentThread());
                if (told.add(table)) {
                    all.countDown();
                }
            });
            Files.createFile(folder.resolve("t" + i).resolve("commit"));
        }
        assertThat(all.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(threads).hasSize(1);
    }

    @Test
    void seesAFolderAppearAndBeReplaced() throws Exception {
        Path log = folder.resolve("table/_delta_log");
        Semaphore first = watchFor(log.resolve("first"));
        Semaphore second = watchFor(log.resolve("second"));
        Files.createFile(Files.createDirectories(log).resolve("first"));
        await(first);
        Files.move(folder.resolve("table"), folder.resolve("old"));
        Files.createFile(Files.createDirectories(log).resolve("second"));
        await(second);
    }

    @Test
    void aClosedOrFailingWatchLeavesTheOthers() throws Exception {
        Semaphore closed = new Semaphore(0);
        TableFiles.Watch watch = watcher.watch(folder, closed::release);
        watcher.watch(folder, () -> {
            throw new IllegalStateException("on purpose");
        });
        Semaphore open = watchFor(folder.resolve("commit"));
        watch.close();
        Files.createFile(folder.resolve("commit"));
        await(open);
        assertThat(closed.availablePermits()).isZero();
    }
}

package io.deltafeed.storage.local;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest extends StoreContract {
    @TempDir
    Path folder;

    @Override
    protected StorageSettings settings() {
        return StorageSettings.defaults().withBaseDirectory(folder);
    }

    @Override
    protected String base() {
        return "my tables";
    }

    @Override
    protected void write(Location file, byte[] content) throws IOException {
        Files.createDirectories(path(file).getParent());
        Files.write(path(file), content);
    }

    private Path path(Location location) {
        return Path.of(URI.create(files.uri(location)));
    }

    @Test
    void aLinkMayNotLeadOutOfTheTable() throws Exception {
        put("inside", "shared");
        Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
        Files.writeString(elsewhere.resolve("file"), "private");
        Files.createSymbolicLink(path(root.child("near")), path(root.child("inside")));
        Files.createSymbolicLink(path(root.child("far")), elsewhere.resolve("file"));
        Files.createSymbolicLink(path(root.child("door")), elsewhere);

        assertThat(text(files.open(root.child("near"), 0, 99))).isEqualTo("shared");
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.open(root.child("far"), 0, 99));
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.stat(root.child("door/file")));
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.list(root.child("door"), "", ""));

        TableFiles allowed = stores.table(NAME, files.uri(root), List.of("elsewhere"));
        assertThat(text(allowed.open(root.child("far"), 0, 99))).isEqualTo("private");
    }

    @Test
    void theLocationItselfMayBeALink() throws Exception {
        put("file", "x");
        TableFiles linked = LocalTables.at(Files.createSymbolicLink(folder.resolve("current"), path(root)));
        assertThat(text(linked.open(linked.list(linked.root(), "", "").first())))
                .isEqualTo("x");
    }

    @Test
    void aLogThatIsBeingWrittenListsWithoutGaps() {
        TestLog log = new TestLog(path(root));
        Location folder = root.child("_delta_log");
        CompletableFuture<?> writer =
                CompletableFuture.runAsync(() -> IntStream.range(0, 6000).forEach(i -> log.commit()));
        try {
            for (int next = 0; next < 6000 && !writer.isCompletedExceptionally(); ) {
                for (String name : names(files.list(
                        folder, "", log.file(next).getFileName().toString().substring(0, 20)))) {
                    assertThat(name).isEqualTo(log.file(next++).getFileName().toString());
                }
            }
        } finally {
            writer.join();
        }
    }

    @Test
    void aFileThatShrinksDoesNotEndQuietly() throws Exception {
        try (InputStream stream =
                files.open(files.stat(put("file", "0123456789")).orElseThrow())) {
            put("file", "01");
            assertFails(ErrorCode.FILE_CHANGED, stream::readAllBytes);
        }
    }
}

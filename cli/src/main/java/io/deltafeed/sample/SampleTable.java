package io.deltafeed.sample;

import io.deltafeed.console.FileErrors;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * Writes a Delta table of orders, with the change feed on, one insert, update, delete or compaction at a time. It may be
 * killed at any moment and opened again. Not thread-safe, and of no more use once a commit has failed.
 */
public final class SampleTable {
    /** The column that tells rows apart. */
    public static final String KEY = "id";

    private static final int CHECKPOINT_INTERVAL = 100;

    private final SampleFolder folder;
    private final SampleLog log;
    private final Shop shop = new Shop();
    private final String tableId;

    private SampleTable(SampleFolder folder) throws IOException {
        this.folder = folder;
        this.log = new SampleLog(folder);
        long latest = log.latestVersion();
        Optional<String> id = folder.isEmpty() ? Optional.of(UUID.randomUUID().toString()) : log.tableId(latest);
        this.tableId = id.orElseThrow(() -> ErrorCode.INVALID_REQUEST.error(
                folder + " holds files that the sample writer did not write, so it is left alone. Name a new folder."));
        while (shop.version() < latest) {
            shop.next();
        }
        if (latest < 0) {
            write(shop.next());
        }
    }

    /** Creates the table in an empty folder, or continues one that nothing else has written to. */
    public static SampleTable open(SampleFolder folder) {
        try {
            return new SampleTable(folder);
        } catch (IOException e) {
            throw unwritable(folder, e);
        }
    }

    public long version() {
        return shop.version();
    }

    /** The rows of the latest version. */
    public List<Order> orders() {
        return shop.orders();
    }

    /** Commits the next version, and returns it. */
    public long commit() {
        try {
            write(shop.next());
            if (version() % CHECKPOINT_INTERVAL == 0) {
                checkpoint();
            }
            return version();
        } catch (IOException e) {
            throw unwritable(folder, e);
        }
    }

    private void write(Shop.Step step) throws IOException {
        long now = System.currentTimeMillis();
        boolean dataChange = step.operation() != Shop.Operation.OPTIMIZE;
        List<JsonNode> actions = new ArrayList<>(List.of(SampleLog.commitInfo(tableId, step.operation(), now)));
        if (version() == 0) {
            actions.addAll(SampleLog.protocolAndMetadata(tableId));
        }
        for (Shop.DataFile file : step.removed()) {
            actions.add(SampleLog.remove(file, sizeOf(file.path()), now, dataChange));
        }
        for (Shop.DataFile file : step.added()) {
            actions.add(SampleLog.add(file, store(file.path(), OrderFiles.data(file.orders())), now, dataChange));
        }
        if (!step.rowChanges().isEmpty()) {
            String path = "_change_data/cdc-" + version() + ".parquet";
            actions.add(SampleLog.cdc(path, store(path, OrderFiles.changes(step.rowChanges()))));
        }
        if (!log.commit(version(), actions)) {
            throw ErrorCode.TABLE_REPLACED.error("Another writer has committed version " + version() + " of " + folder
                    + ". The sample table can have only one.");
        }
    }

    /** A file that is there already has these rows, and another run may have committed it: so it stays. */
    private long store(String path, byte[] content) throws IOException {
        return folder.create(path, content) ? content.length : sizeOf(path);
    }

    private void checkpoint() throws IOException {
        List<JsonNode> state = new ArrayList<>(SampleLog.protocolAndMetadata(tableId));
        for (Shop.DataFile file : shop.files()) {
            state.add(SampleLog.add(file, sizeOf(file.path()), System.currentTimeMillis(), false));
        }
        log.checkpoint(version(), state);
    }

    private long sizeOf(String path) throws IOException {
        return folder.read(path).orElseThrow(() -> new NoSuchFileException(path)).length;
    }

    private static DeltafeedException unwritable(SampleFolder folder, IOException cause) {
        ErrorCode code =
                cause instanceof AccessDeniedException ? ErrorCode.STORAGE_DENIED : ErrorCode.STORAGE_UNAVAILABLE;
        return code.error("The sample table at " + folder + " cannot be written. " + FileErrors.describe(cause), cause);
    }
}

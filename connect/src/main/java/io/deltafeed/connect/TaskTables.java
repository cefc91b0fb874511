package io.deltafeed.connect;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Threads;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** The readers of one task's tables, which follow its inventory. One thread at a time, except for {@link #readers}. */
final class TaskTables implements AutoCloseable {
    private final Settings settings;
    private final FirstStart first;
    private final OffsetStorageReader offsets;
    private final Map<String, TableReader> readers = new ConcurrentSkipListMap<>();

    /** Connect may not have stored the last offset of a table that has left, by the time that the table is back. */
    private final Map<String, Map<String, ?>> lastOffsets = new HashMap<>();

    /** The readers that may have something to give out, in the order of their turns. */
    private final Set<TableReader> ready = new LinkedHashSet<>();

    private @Nullable Inventory inventory;

    TaskTables(Settings settings, FirstStart first, OffsetStorageReader offsets) {
        this.first = first;
        this.settings = settings;
        this.offsets = offsets;
    }

    Collection<TableReader> readers() {
        return readers.values();
    }

    /** Opens the tables that have come or changed, and closes those that have gone. */
    void follow(Inventory latest) {
        if (latest.equals(inventory)) {
            return;
        }
        inventory = latest;
        Map<String, TableConfig> unopened = new HashMap<>();
        latest.config().tables().forEach(table -> unopened.put(table.name().table(), table));
        for (TableReader reader : readers.values()) {
            TableConfig table = unopened.get(reader.name());
            if (table != null && reader.reads(latest.logOf(table))) {
                unopened.remove(reader.name());
            } else {
                remove(reader);
            }
        }
        Map<String, Map<String, ?>> stored = storedOffsets(unopened.keySet());
        unopened.forEach((name, table) -> {
            Map<String, ?> offset = requireNonNullElse(lastOffsets.remove(name), stored.getOrDefault(name, Map.of()));
            TableReader reader = new TableReader(table, latest.logOf(table), settings, first, offset);
            readers.put(name, reader);
            reader.whenReady(() -> wake(reader));
        });
    }

    /** Fills the outbox with what is ready, a batch of each table in turn. It waits that long for the first. */
    void giveOut(Outbox out, Duration patience) {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        while (out.hasRoom()) {
            TableReader reader = nextReady(out.isEmpty() ? deadlineNanos : System.nanoTime());
            if (reader == null) {
                return;
            } else if (readers.get(reader.name()) == reader && reader.giveOut(out)) {
                wake(reader);
            }
            if (System.nanoTime() - deadlineNanos > 0) {
                return;
            }
        }
    }

    /** Lets those tables go on whose start Connect has stored by now. */
    void noteCommit() {
        List<TableReader> waiting =
                readers.values().stream().filter(TableReader::awaitsStoring).toList();
        Map<String, Map<String, ?>> stored =
                storedOffsets(waiting.stream().map(TableReader::name).toList());
        for (TableReader reader : waiting) {
            reader.noteStored(stored.getOrDefault(reader.name(), Map.of()));
            wake(reader);
        }
    }

    @Override
    public void close() {
        readers.values().forEach(TableReader::close);
    }

    private void remove(TableReader reader) {
        reader.close();
        readers.remove(reader.name());
        // A start that was not seen to be stored is looked up again.
        if (!reader.awaitsStoring()) {
            lastOffsets.put(reader.name(), reader.offset());
        }
    }

    /** Each call reads the worker's topic of offsets to its end, so it asks for all tables at once. */
    private Map<String, Map<String, ?>> storedOffsets(Collection<String> tables) {
        Map<String, Map<String, ?>> byTable = new HashMap<>();
        if (!tables.isEmpty()) {
            Map<Map<String, String>, Map<String, Object>> byPartition = offsets.offsets(
                    tables.stream().map(settings.topics()::partitionOf).toList());
            tables.forEach(table -> byTable.put(
                    table, requireNonNullElse(byPartition.get(settings.topics().partitionOf(table)), Map.of())));
        }
        return byTable;
    }

    private void wake(TableReader reader) {
        synchronized (ready) {
            if (ready.add(reader)) {
                ready.notifyAll();
            }
        }
    }

    private @Nullable TableReader nextReady(long deadlineNanos) {
        synchronized (ready) {
            Threads.await(ready, () -> !ready.isEmpty(), deadlineNanos);
            TableReader next = ready.isEmpty() ? null : ready.iterator().next();
            ready.remove(next);
            return next;
        }
    }
}

package io.deltafeed.connect;

import io.deltafeed.catalog.InventoryWatch;
import io.deltafeed.catalog.Notice;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** One task's bean. Kafka's own metrics for plugins came after Connect 3.7. Thread-safe. */
final class TaskMetrics implements TaskMetricsMXBean {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    /** A task that was too slow to stop may still be there when its successor starts, and must not take that one's bean away. */
    private static final Map<String, TaskMetrics> OWNERS = new HashMap<>();

    private final String name;
    private final TaskTables tables;
    private final InventoryWatch watch;
    private final SharedLake lake;

    TaskMetrics(String connector, int task, TaskTables tables, InventoryWatch watch, SharedLake lake) {
        this.name = "io.deltafeed:type=source-task,connector=%s,task=%s"
                .formatted(connector.matches("[\\w.-]+") ? connector : ObjectName.quote(connector), task);
        this.tables = tables;
        this.watch = watch;
        this.lake = lake;
    }

    void register() {
        synchronized (OWNERS) {
            try {
                if (SERVER.isRegistered(new ObjectName(name))) {
                    SERVER.unregisterMBean(new ObjectName(name));
                }
                SERVER.registerMBean(this, new ObjectName(name));
                OWNERS.put(name, this);
            } catch (JMException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    void unregister() {
        synchronized (OWNERS) {
            try {
                if (OWNERS.remove(name, this)) {
                    SERVER.unregisterMBean(new ObjectName(name));
                }
            } catch (JMException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Override
    public int getTables() {
        return tables.readers().size();
    }

    @Override
    public int getStoppedTables() {
        return getStops().size();
    }

    @Override
    public List<String> getStops() {
        return byTable(TableReader::stop);
    }

    @Override
    public int getRetryingTables() {
        return getFaults().size();
    }

    @Override
    public List<String> getFaults() {
        return byTable(TableReader::fault);
    }

    @Override
    public int getDiscoveryNotices() {
        return getNotices().size();
    }

    @Override
    public List<String> getNotices() {
        return watch.inventory().notices().stream().map(Notice::text).toList();
    }

    @Override
    public long getMemoryBudgetBytes() {
        return lake.budgetBytes();
    }

    private List<String> byTable(Function<TableReader, Optional<String>> text) {
        return tables.readers().stream()
                .flatMap(reader -> text.apply(reader).map(found -> reader.name() + ": " + found).stream())
                .toList();
    }
}

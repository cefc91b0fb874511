package io.deltafeed.benchmarks;

import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.registry.SchemaRegistry;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * deltafeed's side of {@link EventsMeasure}: turns a table into events several times over, in a JVM of its own.
 *
 * <p>Usage: {@code EventPasses TABLE COMMITS WARM_UP_PASSES TIMED_PASSES [FORM REGISTRY_URL]}. It prints the events, processor seconds and
 * seconds of the timed passes, and then the count and the sum of an untimed pass's fingerprint.
 */
public final class EventPasses {
    private static final TableName NAME = new TableName("bench", "default", "orders");

    private final DeltaTable table;
    private final RowOptions options;
    private final int commits;

    /** The latest key and value stay reachable from here, so that the compiler cannot leave out making them. */
    private final byte[][] latest = new byte[2][];

    private long events;
    private Fingerprint fingerprint = Fingerprint.NONE;

    private EventPasses(DeltaTable table, RowOptions options, int commits) {
        this.options = options;
        this.table = table;
        this.commits = commits;
    }

    public static void main(String[] args) {
        try (Stores stores = new Stores(StorageSettings.defaults());
                DeltaTables tables = new DeltaTables()) {
            DeltaTable table = tables.open(stores.table(NAME, args[0], List.of()));
            RowOptions options = args.length > 4
                    ? optionsOf(Form.valueOf(args[4]), args[5])
                    : RowOptions.of(NAME).withKeys(List.of("id"));
            new EventPasses(table, options, Integer.parseInt(args[1]))
                    .run(Integer.parseInt(args[2]), Integer.parseInt(args[3]));
        }
    }

    private static RowOptions optionsOf(Form form, String registryUrl) {
        Config config = Config.parse(
                "{schemaRegistry: {url: '%s'}, shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, %s}]}]}]}"
                        .formatted(registryUrl, form.settings("rows")));
        TableConfig table = config.tables().get(0);
        return table.publish()
                .orElseThrow()
                .rows()
                .orElseThrow()
                .applyTo(RowOptions.of(NAME))
                .withPolicy(table.policy())
                .withSchemaIds(new SchemaRegistry(config.schemaRegistry().orElseThrow()).idsOf("rows"));
    }

    private void run(int warmUpPasses, int timedPasses) {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        countEvents(warmUpPasses);
        long cpuStart = system.getProcessCpuTime();
        long wallStart = System.nanoTime();
        long count = countEvents(timedPasses);
        double wallSeconds = (System.nanoTime() - wallStart) / 1e9;
        double cpuSeconds = (system.getProcessCpuTime() - cpuStart) / 1e9;

        // This pass comes last, so that the timed code is not compiled for a second kind of sink.
        Fingerprint.Hash hash = options.form().format() == EventForm.Format.AVRO ? Fingerprint.KEY : Fingerprint.EVENT;
        read((key, value) -> fingerprint = fingerprint.plus(hash.of(key, value)));
        System.out.printf("%s %s %s %s %s%n", count, cpuSeconds, wallSeconds, fingerprint.count(), fingerprint.sum());
    }

    private long countEvents(int passes) {
        events = 0;
        for (int pass = 0; pass < passes; pass++) {
            read((key, value) -> {
                latest[0] = key;
                latest[1] = value;
                events++;
            });
        }
        return events;
    }

    /** Gives the sink each event's key and value, on the calling thread. */
    private void read(BiConsumer<byte[], byte[]> sink) {

        RowStream.open(table, options, StreamPosition.before(table, 0), commits - 1)
                .events()
                .forEach(event -> sink.accept(requireNonNull(event.key()), event.value()));
    }
}

package io.deltafeed.benchmarks;

import static java.util.Objects.requireNonNull;

import io.deltafeed.benchmarks.rig.Rig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the measures that are named, or all. A side that delivers other records than the rest ends the run. */
public final class Benchmarks {
    private static final Map<String, Measure> MEASURES = new LinkedHashMap<>();

    static {
        MEASURES.put("first-answer", LaunchMeasures::firstAnswer);
        MEASURES.put("first-record", LaunchMeasures::firstRecord);
        MEASURES.put("small-command", LaunchMeasures::smallCommand);
        MEASURES.put("first-changes", LaunchMeasures::firstChanges);
        MEASURES.put("from-earliest", LaunchMeasures::fromEarliest);
        MEASURES.put("changes-cached", ChangesMeasures::cached);
        MEASURES.put("changes-cold", ChangesMeasures::cold);
        MEASURES.put("changes-tenfold", ChangesMeasures::tenfold);
        MEASURES.put("polling", PollingMeasures::latestVersion);
        MEASURES.put("quiet-tables", QuietTablesMeasure::run);
        MEASURES.put("many-tables", (rig, options) -> ManyTablesMeasure.onDisk(rig, 1));
        MEASURES.put("many-tables-three", (rig, options) -> ManyTablesMeasure.onDisk(rig, 3));
        MEASURES.put("many-tables-minio", (rig, options) -> ManyTablesMeasure.onMinio(rig, 1));
        MEASURES.put("many-tables-minio-three", (rig, options) -> ManyTablesMeasure.onMinio(rig, 3));
        MEASURES.put("lines", LinesMeasure::run);
        MEASURES.put("rows", RowsMeasures::inserts);
        MEASURES.put("rows-updates", RowsMeasures::updates);
        MEASURES.put("rows-tenfold", RowsMeasures::tenfold);
        MEASURES.put("rows-forms", FormsMeasure::run);
        MEASURES.put("connect", ConnectMeasure::run);
        MEASURES.put("connect-schemas", ConnectMeasure::withSchemas);
        MEASURES.put("share", ShareMeasure::run);
        MEASURES.put("command", CommandMeasure::run);
        MEASURES.put("events", EventsMeasure::run);
        MEASURES.put("small-files", SmallFilesMeasure::run);
    }

    private interface Measure {
        void run(Rig rig, Options options) throws Exception;
    }

    private Benchmarks() {}

    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>(List.of(args));
        Options options = new Options(names.remove("--once") ? 1 : 3, !names.remove("--no-peers"));
        if (!MEASURES.keySet().containsAll(names)) {
            System.out.printf("""
                    Usage: benchmarks/run [--once] [--no-peers] [MEASURE...]
                      --once      One run of each side in place of three
                      --no-peers  Leave out Spark, delta-rs and the Kernel loop, which take most of the time
                    Measures: %s
                    """, String.join(", ", MEASURES.keySet()));
            System.exit(names.contains("--help") ? 0 : 2);
        }
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroy)));
        System.out.printf(
                "Java %s, %d cores%n", Runtime.version(), Runtime.getRuntime().availableProcessors());
        try (Rig rig = new Rig(Path.of(System.getProperty("cache")))) {
            for (String name : names.isEmpty() ? List.copyOf(MEASURES.keySet()) : names) {
                System.out.printf("%n%s%n", name);
                requireNonNull(MEASURES.get(name)).run(rig, options);
            }
        }
    }
}

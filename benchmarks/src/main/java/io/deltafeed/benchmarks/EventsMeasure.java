package io.deltafeed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Cores;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parquet to events in memory, with no Kafka, in warm processes. deltafeed and Polars are compared on one core each,
 * where neither spends processor time on sharing work between cores.
 */
final class EventsMeasure {
    private static final int WARM_UP_PASSES = 4;
    private static final int TIMED_PASSES = 5;

    private final Rig rig;
    private final RowsTable table;
    private final Side polars = new Side("Polars on one core", 1);
    private final Side oneCore = new Side("deltafeed on one core", 1);
    private final Side twoCores = new Side("deltafeed on two cores", 2);

    private record Side(String name, int cores, Samples perCpuSecond, Samples perSecond) {
        Side(String name, int cores) {
            this(
                    name,
                    cores,
                    new Samples(name + ", for each second of processor time", "events"),
                    new Samples(name + ", for each second", "events"));
        }
    }

    private EventsMeasure(Rig rig) throws Exception {
        this.rig = rig;
        this.table = RowsTable.usual(rig);
    }

    static void run(Rig rig, Options options) throws Exception {
        EventsMeasure measure = new EventsMeasure(rig);
        for (int i = 0; i < options.repeats(); i++) {
            measure.takeTurns();
        }
        measure.print();
    }

    private void takeTurns() throws Exception {
        Fingerprint events = runPolars().requireCount(table.backlogRecords(), polars.name());
        for (Side side : List.of(oneCore, twoCores)) {
            runDeltafeed(side).require(events, side.name());
        }
    }

    private Fingerprint runDeltafeed(Side side) throws Exception {
        try (Child process = rig.javaWithLauncherFlags(
                Cores.first(side.cores()),
                EventPasses.class,
                table.folder(),
                table.backlogCommits(),
                WARM_UP_PASSES,
                TIMED_PASSES)) {
            String[] report = process.result().split(" ", -1);
            record(side, report);
            return new Fingerprint(Long.parseLong(report[3]), Long.parseLong(report[4]));
        }
    }

    private Fingerprint runPolars() throws Exception {
        Path events = rig.scratch("polars-events");
        try (Child process = rig.python(
                Cores.first(polars.cores()),
                "polars_events",
                table.folder(),
                table.backlogCommits(),
                WARM_UP_PASSES,
                TIMED_PASSES,
                events)) {
            record(polars, process.result().split(" ", -1));
            return fingerprint(events);
        } finally {
            Files.deleteIfExists(events);
        }
    }

    /** Each side's report begins with the events, the processor seconds and the seconds of its timed passes. */
    private void record(Side side, String[] report) {
        long events = Long.parseLong(report[0]);
        long expected = TIMED_PASSES * table.backlogRecords();
        if (events != expected) {
            throw new IllegalStateException(side.name() + " timed " + events + " events in place of " + expected);
        }
        side.perCpuSecond().add(events / Double.parseDouble(report[1]));
        side.perSecond().add(events / Double.parseDouble(report[2]));
    }

    private void print() {
        Stream.of(polars, oneCore, twoCores).map(Side::perCpuSecond).forEach(Samples::print);
        Stream.of(oneCore, twoCores).map(Side::perSecond).forEach(Samples::print);
        Target.atLeast(0.9, 1.3)
                .print("events for the processor time, against Polars", oneCore.perCpuSecond(), polars.perCpuSecond());
        Target.atLeast(1.6, 1.9).print("rate, two cores against one", twoCores.perSecond(), oneCore.perSecond());
    }

    /** Each line is a key, a tab and a value. */
    private static Fingerprint fingerprint(Path events) throws IOException {
        Fingerprint all = Fingerprint.NONE;
        try (BufferedReader lines = Files.newBufferedReader(events)) {
            for (String line; (line = lines.readLine()) != null; ) {
                int tab = line.indexOf('\t');
                all = all.plus(Fingerprint.EVENT.of(
                        line.substring(0, tab).getBytes(UTF_8),
                        line.substring(tab + 1).getBytes(UTF_8)));
            }
        }
        return all;
    }
}

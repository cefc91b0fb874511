package io.deltafeed.benchmarks;

import static java.util.Objects.requireNonNull;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Cores;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import io.deltafeed.testkit.FakeRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What Avro and a policy cost, against plain JSON: into Kafka from a new process, and in memory in a warm one. */
final class FormsMeasure {
    private static final int WARM_UP_PASSES = 4;
    private static final int TIMED_PASSES = 5;

    private FormsMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        Map<Form, RowsSide> intoKafka = new EnumMap<>(Form.class);
        Map<Form, Samples> inMemory = new EnumMap<>(Form.class);
        try (FakeRegistry registry = new FakeRegistry(null)) {
            for (int i = 0; i < options.repeats(); i++) {
                for (Form form : Form.values()) {
                    intoKafka
                            .computeIfAbsent(form, absent -> RowsSide.inForm(rig, table, form, registry.url()))
                            .run(Fingerprint.KEY);
                    inMemory.computeIfAbsent(form, absent -> new Samples(form.label() + ", in memory", "a second"))
                            .add(eventsPerSecond(rig, table, form, registry.url()));
                }
            }
        }
        intoKafka.values().forEach(side -> side.rate.print());
        inMemory.values().forEach(Samples::print);
        for (Form form : List.of(Form.AVRO, Form.FILTERED, Form.HASHED)) {
            double least = form == Form.AVRO ? 1 : 0.8;
            Target.atLeast(least, least)
                    .print(
                            form.label() + ", into Kafka, against json",
                            requireNonNull(intoKafka.get(form)).rate,
                            requireNonNull(intoKafka.get(Form.JSON)).rate);
            Samples.print(
                    form.label() + ", in memory, against json",
                    requireNonNull(inMemory.get(form)).median()
                            / requireNonNull(inMemory.get(Form.JSON)).median(),
                    "");
        }
    }

    private static double eventsPerSecond(Rig rig, RowsTable table, Form form, String registryUrl) throws Exception {
        try (Child process = rig.javaWithLauncherFlags(
                Cores.first(2),
                EventPasses.class,
                table.folder(),
                table.backlogCommits(),
                WARM_UP_PASSES,
                TIMED_PASSES,
                form,
                registryUrl)) {
            String[] report = process.result().split(" ", -1);
            if (Long.parseLong(report[0]) != TIMED_PASSES * table.backlogRecords()) {
                throw new IllegalStateException(form.label() + " gave " + report[0] + " events");
            }
            return Long.parseLong(report[0]) / Double.parseDouble(report[2]);
        }
    }
}

package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Cores;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import io.deltafeed.testkit.FakeRegistry;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/** What Avro and a policy cost, against plain JSON: into Kafka from a new process, and in memory in a warm one. */
final class FormsMeasure {
    private static final int WARM_UP_PASSES = 4;
    private static final int TIMED_PASSES = 5;

    private interface Rate {
        double of(Form form) throws Exception;
    }

    private FormsMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        try (FakeRegistry registry = new FakeRegistry(null)) {
            // These differences are no larger than a machine's drift, so they need more rounds than other measures.
            Map<Form, Samples> ratios = compare("into Kafka", 3 * options.repeats() - 2, form -> {
                RowsSide side = RowsSide.inForm(rig, table, form, registry.url());
                side.run(Fingerprint.KEY);
                return side.rate.median();
            });
            compare("in memory", options.repeats(), form -> eventsPerSecond(rig, table, form, registry.url()));
            ratios.forEach((form, ratio) -> {
                double least = form == Form.AVRO ? 1 : 0.8;
                Target.atLeast(least, least).print(form.label() + ", into Kafka, against json", ratio.median());
            });
        }
    }

    /** Gives each form's rate against that of JSON in the same round. */
    private static Map<Form, Samples> compare(String where, int rounds, Rate rate) throws Exception {
        Samples json = new Samples("json, " + where, "a second");
        Map<Form, Samples> ratios = new EnumMap<>(Form.class);
        for (int round = 0; round < rounds; round++) {
            double ofJson = rate.of(Form.JSON);
            json.add(ofJson);
            for (Form form : EnumSet.complementOf(EnumSet.of(Form.JSON))) {
                ratios.computeIfAbsent(form, absent -> new Samples(form.label() + ", " + where, "of json"))
                        .add(rate.of(form) / ofJson);
            }
        }
        json.print();
        ratios.values().forEach(Samples::print);
        return ratios;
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

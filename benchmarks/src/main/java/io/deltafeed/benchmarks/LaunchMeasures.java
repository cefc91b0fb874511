package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;

/** What a new process takes, beside the release. The two take turns, after one run of each that is not counted. */
final class LaunchMeasures {
    private static final Target TARGET = Target.atMost(0.5, 0.3);
    private static final int SAMPLE_COMMITS = 10;

    private interface Run {
        double seconds(Build build) throws Exception;
    }

    private LaunchMeasures() {}

    static void firstAnswer(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.small(rig, 1).get(0);
        compare(rig, options, "from launch to the first answer", build -> {
            Product product =
                    new Product(rig, build).storage(rig.minio().endpoint()).shared("small", table.location());
            try (Child server = product.serve("")) {
                long lines = Http.countLines(product.url("small", ChangesMeasures.ALL_CHANGES));
                new Fingerprint(lines, 0).requireCount(table.lines(), build.name());
                return secondsUntil(System.currentTimeMillis(), server);
            }
        });
    }

    static void firstRecord(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.small(rig, 1).get(0);
        compare(
                rig,
                options,
                "from launch to the first record",
                build -> publish(rig, build, table, Topic.Delivery::firstMillis));
    }

    static void fromEarliest(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.usual(rig, 0);
        compare(
                rig,
                options,
                "from launch to the last line",
                build -> publish(rig, build, table, Topic.Delivery::lastMillis));
    }

    /** Timed from the request, which is sent as soon as the process listens. */
    static void firstChanges(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.usual(rig, 0);
        compare(rig, options, "the first full /changes", build -> {
            Product product =
                    new Product(rig, build).storage(rig.minio().endpoint()).shared("large", table.location());
            URI changes = product.url("large", ChangesMeasures.ALL_CHANGES);
            try (Child unused = product.serve("")) {
                double seconds = Http.time(changes).seconds();
                new Fingerprint(Http.countLines(changes), 0).requireCount(table.lines(), build.name());
                return seconds;
            }
        });
    }

    /** The release has no {@code changes}. Its {@code check} is its shortest command that reads a table. */
    static void smallCommand(Rig rig, Options options) throws Exception {
        Path table = rig.scratch(rig.name("sample"));
        CommandMeasure.secondsOf(
                rig.deltafeedCommand(Build.CURRENT, "sample", table, "--rate", 1000, "--commits", SAMPLE_COMMITS));
        Path config = new Product(rig).shared("orders", table.toString()).save();
        compare(
                rig,
                options,
                "changes, or the release's check",
                build -> CommandMeasure.secondsOf(
                        build.equals(Build.CURRENT)
                                ? rig.deltafeedCommand(build, "changes", table, "--from", 0)
                                : rig.deltafeedCommand(build, "check", "--config", config)));
    }

    private static double publish(Rig rig, Build build, LinesTable table, ToLongFunction<Topic.Delivery> moment)
            throws Exception {
        try (Topic topic = rig.topic("lines")) {
            Product product = new Product(rig, build)
                    .storage(rig.minio().endpoint())
                    .published(table.key(), table.location(), "from: earliest, topic: " + topic.name());
            try (Child publisher = product.publish()) {
                topic.await(table.lines(), publisher);
                Topic.Delivery delivery = topic.read(Long.MAX_VALUE, Fingerprint.KEY);
                delivery.records().requireCount(table.lines(), build.name());
                return secondsUntil(moment.applyAsLong(delivery), publisher);
            }
        }
    }

    private static double secondsUntil(long millis, Child process) {
        return (millis - process.launchedMillis()) / 1e3;
    }

    private static void compare(Rig rig, Options options, String label, Run run) throws Exception {
        Build release = rig.release(Build.FIRST_RELEASE);
        Samples ours = new Samples(Build.CURRENT.name() + ", " + label, "s");
        Samples theirs = new Samples(release.name(), "s");
        Samples ratios = new Samples("the ratio in each round", "");
        for (int round = -1; round < options.repeats(); round++) {
            double released = run.seconds(release);
            double current = run.seconds(Build.CURRENT);
            if (round >= 0) {
                theirs.add(released);
                ours.add(current);
                ratios.add(current / released);
            }
        }
        List.of(ours, theirs, ratios).forEach(Samples::print);
        TARGET.print("time, against the release", ours, theirs);
    }
}

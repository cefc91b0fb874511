package io.deltafeed.cli;

import io.deltafeed.console.Logs;
import io.deltafeed.console.ReadableRecords;
import io.deltafeed.console.Terminal;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.demo.Demo;
import io.deltafeed.demo.DemoScreen;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = {
            "Watch a table's changes flow, with nothing to install.",
            "It starts Kafka, a table that keeps changing, a backfill and both services, and removes them at its end."
        },
        footer = {"  deltafeed demo", "  deltafeed demo --seconds 10"})
final class DemoCommand implements Runnable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** By then the directions have scrolled away. */
    private static final int COMMITS_BETWEEN_DIRECTIONS = 20;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "Change the table for this long, then stop. Default: until Ctrl-C.")
    private long seconds = Long.MAX_VALUE;

    @Spec
    private CommandSpec command = CommandSpec.create();

    private boolean isBackfilled;

    @Override
    public void run() {
        if (seconds < 0) {
            throw ErrorCode.INVALID_REQUEST.error("--seconds must be 0 or more.");
        }
        Logs.warningsOnly();
        PrintWriter out = command.commandLine().getOut();
        StopSignal signal = StopSignal.listen();
        // The second is a closed pipe, as after "| head".
        BooleanSupplier stopped = () -> signal.received() || out.checkError();
        out.println("Starting Kafka, a Delta table and both services. Ctrl-C stops them.\n");
        try (Demo demo = Demo.start();
                DemoScreen screen = new DemoScreen(out, Terminal.console() != null)) {
            out.println(demo.directions());

            out.println("Each commit gives Delta Sharing lines, which name its files, and an event for each row:\n");
            showUntilCaughtUp(demo, screen, stopped);
            for (long commits = 1; commits <= seconds && !stopped.getAsBoolean(); commits++) {
                long next = System.nanoTime() + COMMIT_INTERVAL.toNanos();
                demo.commit();
                showUntilCaughtUp(demo, screen, stopped);
                if (commits == 1) {
                    // It starts only now, so that the first events do not wait for it.
                    screen.println("\n" + demo.startBackfill() + "\n");
                }
                while (System.nanoTime() - next < 0 && !stopped.getAsBoolean()) {
                    show(demo, screen);
                }
                if (commits % COMMITS_BETWEEN_DIRECTIONS == 0) {
                    screen.println("\n" + demo.directions());
                }
            }
        }
        out.println("\nStopped. To do this with your own tables: deltafeed init LOCATION");
    }

    private void showUntilCaughtUp(Demo demo, DemoScreen screen, BooleanSupplier stopped) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!stopped.getAsBoolean() && !demo.isCaughtUp()) {
            show(demo, screen);
            if (System.nanoTime() - deadline > 0) {
                throw ErrorCode.KAFKA_UNAVAILABLE.error("The demo's changes do not reach Kafka. --verbose shows why.");
            }
        }
    }

    private void show(Demo demo, DemoScreen screen) {
        for (ConsumerRecord<String, String> record : demo.poll(POLL)) {
            // A tombstone only repeats the delete before it.
            if (record.value() != null) {
                screen.println(ReadableRecords.describe(record));
            }
        }
        Optional<FeedStatus> backfill = demo.backfill();
        screen.show(backfill.map(FeedStatus::progress).orElse(null));
        if (!isBackfilled
                && backfill.filter(status -> status.state() == State.CURRENT).isPresent()) {
            isBackfilled = true;
            screen.println("\nThe backfill of " + Demo.ARCHIVE
                    + " is done. Its topics can be compared with the table:\n" + demo.verifyArchive());
        }
    }
}

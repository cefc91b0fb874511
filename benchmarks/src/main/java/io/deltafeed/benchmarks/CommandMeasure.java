package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;

/** A table's changes as JSON lines, from launch to exit. The timed runs discard their output, so no disk is measured. */
final class CommandMeasure {
    private static final int ROUNDS_PER_REPEAT = 3;

    private CommandMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        int last = table.backlogCommits() - 1;
        ProcessBuilder ours = rig.deltafeedCommand(Build.CURRENT, "changes", table.folder(), "--from", 0, "--to", last);
        ProcessBuilder theirs = rig.pythonCommand("delta_rs_lines", table.folder(), last);
        linesOf(theirs).require(linesOf(ours).requireCount(table.backlogRecords(), "deltafeed"), "delta-rs");
        Samples ourSeconds = new Samples("deltafeed changes, %,d lines".formatted(table.backlogRecords()), "s");
        Samples theirSeconds = new Samples("delta-rs and Polars", "s");
        for (int round = 0; round < ROUNDS_PER_REPEAT * options.repeats(); round++) {
            ourSeconds.add(secondsOf(ours));
            theirSeconds.add(secondsOf(theirs));
        }
        ourSeconds.print();
        theirSeconds.print();
        Target.atMost(1, 1).print("time, against delta-rs", ourSeconds, theirSeconds);
    }

    static Fingerprint linesOf(ProcessBuilder command) throws Exception {
        Process process = command.start();
        Fingerprint lines = Fingerprint.ofLines(process.getInputStream());
        awaitSuccess(process, command);
        return lines;
    }

    static double secondsOf(ProcessBuilder command) throws Exception {
        long start = System.nanoTime();
        awaitSuccess(command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start(), command);
        return (System.nanoTime() - start) / 1e9;
    }

    private static void awaitSuccess(Process process, ProcessBuilder command) throws InterruptedException {
        if (process.waitFor() != 0) {
            throw new IllegalStateException(
                    "A process failed. See " + command.redirectError().file());
        }
    }
}

package io.deltafeed.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process and those that it starts. Its output goes to a log, in whose folder it works. */
public final class Child implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final long POLL_MILLIS = 10;
    private static final long LONGEST_EXIT_SECONDS = 60;

    private final long launchedMillis = System.currentTimeMillis();
    private final Process process;
    private final Path log;

    Child(List<String> command, Map<String, String> environment, Path log) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(log.toFile().getParentFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        this.process = builder.start();
        this.log = log;
    }

    public long launchedMillis() {
        return launchedMillis;
    }

    /** Fails if the process ends with an error first. */
    public void await(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            if (System.nanoTime() > deadline || (!process.isAlive() && process.exitValue() != 0)) {
                throw new IllegalStateException("A process failed or got stuck. See " + log);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** Waits until it has ended well, and returns the last line that it printed. */
    public String result() throws Exception {
        await(() -> !process.isAlive() && process.exitValue() == 0);
        return Files.readString(log).lines().reduce("", (earlier, later) -> later);
    }

    /** The kernel's high-water marks of resident memory, summed. */
    public double peakMegabytes() throws IOException {
        long kilobytes = 0;
        for (ProcessHandle member : family()) {
            kilobytes += Files.readAllLines(Path.of("/proc/" + member.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        }
        return kilobytes * 1024 / 1e6;
    }

    public double cpuSeconds() {
        return family().stream()
                .flatMap(member -> member.info().totalCpuDuration().stream())
                .mapToDouble(used -> used.toMillis() / 1e3)
                .sum();
    }

    /** Ends it as a crash does. */
    public void kill() {
        family().forEach(ProcessHandle::destroyForcibly);
    }

    /** With SIGTERM first, so that a flight recording is written. A Connect worker at times hangs in its own shutdown. */
    @Override
    public void close() {
        List<ProcessHandle> family = family();
        family.forEach(ProcessHandle::destroy);
        for (ProcessHandle member : family) {
            member.onExit()
                    .completeOnTimeout(member, LONGEST_EXIT_SECONDS, TimeUnit.SECONDS)
                    .join();
            member.destroyForcibly();
        }
    }

    private List<ProcessHandle> family() {
        return Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                .toList();
    }
}

package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * deltafeed as a child process, for what only a process shows: signals, exit statuses, heap limits and all that it
 * prints. A wait that fails shows the output so far. Closing kills it.
 */
public final class DeltafeedProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final long POLL_MILLIS = 50;

    private final Process process;
    // Files, not pipes: a full pipe would block the child, and a kill would close it on unread output.
    private final Path out = Files.createTempFile("deltafeed", ".out");
    private final Path err = Files.createTempFile("deltafeed", ".err");

    private DeltafeedProcess(ProcessBuilder builder) throws IOException {
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        process.getOutputStream().close();
    }

    /** How to start processes in that working folder: by default, from the class path of the running test. */
    public static Launcher in(Path folder) {
        return new Launcher(folder);
    }

    public static final class Launcher {
        private final Path folder;
        private final Map<String, String> environment = new HashMap<>(Map.of("AWS_EC2_METADATA_DISABLED", "true"));
        private Path javaHome = Path.of(System.getProperty("java.home"));
        private List<String> jvmFlags = List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
        private List<String> program = List.of("-cp", System.getProperty("java.class.path"), "io.deltafeed.cli.Main");

        private @Nullable Path script;

        private Launcher(Path folder) {
            this.folder = folder;
        }

        /** In place of the defaults, which favour a small heap and a quick start. */
        public Launcher jvmFlags(String... flags) {
            jvmFlags = List.of(flags);
            return this;
        }

        public Launcher env(String name, String value) {
            environment.put(name, value);
            return this;
        }

        public Launcher javaHome(Path home) {
            javaHome = home;
            return this;
        }

        public Launcher jar(Path jar) {
            program = List.of("-jar", jar.toString());
            return this;
        }

        /** Through the launcher script, which then chooses the JVM's flags. */
        public Launcher script(Path file) {
            script = file;
            return this;
        }

        /** Another program on the class path of the running test. */
        public Launcher mainClass(Class<?> main) {
            program = List.of("-cp", System.getProperty("java.class.path"), main.getName());
            return this;
        }

        /** For a test that needs the process's pipes, or a shell around it. */
        public List<String> command(String... args) {
            List<String> command = new ArrayList<>();
            if (script != null) {
                command.add(script.toString());
            } else {
                command.add(javaHome.resolve("bin/java").toString());
                command.addAll(jvmFlags);
                command.addAll(program);
            }
            command.addAll(List.of(args));
            return command;
        }

        public DeltafeedProcess start(String... args) {
            return startProgram(command(args));
        }

        /** Any other program, in the same folder and environment. */
        public DeltafeedProcess startProgram(List<String> command) {
            ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
            // The JVM announces these on standard error.
            builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
            builder.environment().put("JAVA_HOME", javaHome.toString());
            builder.environment().putAll(environment);
            try {
                return new DeltafeedProcess(builder);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Runs a command to its end. */
        public Result run(String... args) {
            try (DeltafeedProcess process = start(args)) {
                return process.awaitExit();
            }
        }
    }

    public record Result(int status, String out, String err) {}

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    /** Its peak resident memory and its threads, as Linux reports them. */
    public List<String> usage() {
        return read(Path.of("/proc", String.valueOf(pid()), "status"))
                .lines()
                .filter(line -> line.matches("(VmHWM|Threads):.*"))
                .map(line -> line.replaceAll("\\s+", " "))
                .toList();
    }

    /** Waits until either stream holds a match of the regular expression. */
    public MatchResult awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            boolean lastLook = exitsWithin(POLL_MILLIS) || System.nanoTime() > deadline;
            Matcher found = pattern.matcher(out() + "\n" + err());
            if (found.find()) {
                return found.toMatchResult();
            }
            if (lastLook) {
                throw new AssertionError("No output matches " + regex + ": " + this);
            }
        }
    }

    public Result awaitExit() {
        if (!exitsWithin(PATIENCE.toMillis())) {
            throw new AssertionError("No exit: " + this);
        }
        return new Result(process.exitValue(), out(), err());
    }

    /** SIGTERM, then waits for the exit. */
    public Result terminate() {
        process.destroy();
        return awaitExit();
    }

    /** SIGKILL, then waits for the exit. */
    public Result kill() {
        process.destroyForcibly();
        return awaitExit();
    }

    /** Sends a signal by its name, such as {@code INT}, {@code STOP} or {@code CONT}. */
    public void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, String.valueOf(pid())).start();
            if (kill.onExit().join().exitValue() != 0) {
                throw new AssertionError("Cannot send " + name + ": " + this);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        // For a process that ended long ago, onExit() would wait for whichever has its id now.
        if (process.isAlive()) {
            process.destroyForcibly().onExit().join();
        }
        try {
            Files.deleteIfExists(out);
            Files.deleteIfExists(err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        String state = isAlive() ? "running" : "exited with " + process.exitValue();
        return "deltafeed, " + state + "\n--- out\n" + out() + "--- err\n" + err();
    }

    private boolean exitsWithin(long millis) {
        try {
            return process.waitFor(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted: " + this, e);
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

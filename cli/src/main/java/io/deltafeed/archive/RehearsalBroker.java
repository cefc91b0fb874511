package io.deltafeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.console.Logs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * The rehearsal's Kafka, in a process of its own. Every process keeps the whole archive in memory, so the broker's classes
 * must stay out of it.
 */
public final class RehearsalBroker implements AutoCloseable {
    private final Process process;

    RehearsalBroker() throws IOException {
        this.process = new ProcessBuilder(
                        ClassArchive.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx256m",
                        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        RehearsalBroker.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Prints the broker's address, and ends with the process that started it. */
    public static void main(String[] args) throws IOException {
        Logs.start(Logs.Format.TEXT, false);
        System.out.println(EmbeddedBroker.start(Path.of("kafka")).bootstrapServers());
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    /** Waits until the broker takes requests. */
    String servers() throws IOException {
        return requireNonNull(process.inputReader(UTF_8).readLine(), "The broker has not started.");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

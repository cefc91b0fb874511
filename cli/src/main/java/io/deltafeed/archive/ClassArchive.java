package io.deltafeed.archive;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Utils;

/**
 * Makes an archive of the classes that deltafeed loads, parsed and verified, for this JDK and this class path. Another
 * process runs the {@link Rehearsal}, and its JVM writes the archive as it exits.
 *
 * <p>That archive extends a base archive of the JDK's own classes, and holds the base's path. The JDK's base was made
 * without native access, for which JDK 25 prints errors at each start. So a base with native access is made first.
 */
public final class ClassArchive {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Path archive;
    private final Path base;
    private final Path scratch;
    private final Path log;

    private ClassArchive(Path archive) {
        this.archive = archive;
        this.base = archive.resolveSibling("base-" + archive.getFileName());
        this.scratch = archive.resolveSibling("archiving");
        this.log = archive.resolveSibling("archiving.log");
    }

    /**
     * Takes the archive's path. A failure leaves an empty file there, so that no later start tries again. If another
     * process is making an archive in that folder, this one does nothing.
     */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path archive = Path.of(args[0]).toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(new Thread(ClassArchive::endChildren));
        try (FileChannel file = FileChannel.open(archive.resolveSibling("archiving.lock"), CREATE, WRITE);
                FileLock lock = file.tryLock()) {
            if (lock != null && !new ClassArchive(archive).make()) {
                System.exit(1);
            }
        }
    }

    private boolean make() throws IOException, InterruptedException {
        System.err.println("deltafeed: preparing quick starts, once for this build and this JDK");
        Utils.delete(scratch.toFile());
        Files.deleteIfExists(log);
        Path draft = Files.createDirectories(scratch).resolve("classes.jsa");
        boolean isMade = makeBase() && rehearse(draft) && Files.exists(draft);
        if (!isMade) {
            System.err.println("deltafeed: that failed, so starts will be slower. The cause is in " + log);
            Files.deleteIfExists(draft);
            Files.createFile(draft);
        }
        // A running deltafeed has mapped the old file, so that is replaced and never written to.
        Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        Utils.delete(scratch.toFile());
        return isMade;
    }

    private boolean makeBase() throws IOException, InterruptedException {
        Path draft = scratch.resolve("base.jsa");
        // JDK 17 archives the JDK's own objects only under G1.
        if (!runJava("-Xshare:dump", "-XX:SharedArchiveFile=" + draft, "-XX:+UseG1GC", "-Xmx128m")) {
            return false;
        }
        Files.move(draft, base, StandardCopyOption.ATOMIC_MOVE);
        return true;
    }

    private boolean rehearse(Path draft) throws IOException, InterruptedException {
        return runJava(
                "-XX:SharedArchiveFile=" + base,
                "-XX:ArchiveClassesAtExit=" + draft,
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx512m",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                System.getProperty("java.class.path"),
                Rehearsal.class.getName());
    }

    private boolean runJava(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        // The JVM expects an archive's native access to equal its own.
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));

        // The user's proxies, credentials and agents are not for a rehearsal.
        builder.environment().keySet().retainAll(Set.of("LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH"));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Process process = builder.start();
        try {
            return process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private static void endChildren() {
        ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    }
}

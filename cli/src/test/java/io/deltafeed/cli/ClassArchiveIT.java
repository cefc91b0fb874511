package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive of parsed classes, as the launcher and the image make and use it. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class ClassArchiveIT {
    private static final String PREPARING = "preparing quick starts";
    private static final String LOG_CLASSES = "-Xlog:class+load";
    private static final String FROM_THE_ARCHIVE = "io.deltafeed.cli.Main source: shared objects file (top)";

    @TempDir
    Path folder;

    private PackagedCheckout checkout;
    private Launcher deltafeed;

    @BeforeEach
    void layOut() throws IOException {
        checkout = PackagedCheckout.in(folder.resolve("checkout"));
        deltafeed = DeltafeedProcess.in(folder).script(checkout.launcher()).env("JAVA_OPTS", LOG_CLASSES);
    }

    @Test
    void oneOfTwoStartsMakesTheArchiveAndAnotherJdkGetsItsOwn() throws IOException {
        try (DeltafeedProcess first = deltafeed.start("--version")) {
            first.awaitOutput(PREPARING);
            Result meanwhile = deltafeed.run("--version");

            assertThat(meanwhile.status()).as(meanwhile.err()).isZero();
            assertThat(meanwhile.err()).isEmpty();
            assertThat(first.awaitExit().out()).contains(FROM_THE_ARCHIVE);
        }
        assertStartsFromAnExistingArchive(deltafeed);

        Launcher onAnotherJdk = DeltafeedProcess.in(folder)
                .script(checkout.launcher())
                .env("JAVA_OPTS", LOG_CLASSES)
                .javaHome(anotherJdk());
        assertThat(onAnotherJdk.run("--version").err()).contains(PREPARING);
        assertStartsFromAnExistingArchive(onAnotherJdk);
        assertStartsFromAnExistingArchive(deltafeed);
    }

    @Test
    void aReadOnlyCheckoutStartsWithoutAnArchive() throws IOException {
        Files.setPosixFilePermissions(checkout.built(), PosixFilePermissions.fromString("r-xr-xr-x"));
        List<String> command = new ArrayList<>(deltafeed.command("--version"));
        if (Files.isWritable(checkout.built())) {
            // Root writes anywhere until it gives up that right.
            command.addAll(0, List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"));
        }
        try (DeltafeedProcess process = deltafeed.startProgram(command)) {
            Result result = process.awaitExit();

            assertThat(result.status()).as(result.err()).isZero();
            assertThat(result.err()).isEmpty();
            assertThat(result.out()).contains("io.deltafeed.cli.Main source: file:");
        }
    }

    @Test
    void aFailureIsReportedOnceAndStopsNoCommand() throws IOException {
        Path lib = checkout.built().resolve("lib");
        Files.delete(lib);
        Files.createDirectory(lib);
        try (Stream<Path> jars = Files.list(Path.of("target/lib").toAbsolutePath())) {
            // The rehearsal needs the broker, and this command does not.
            for (Path jar : jars.filter(jar -> !jar.toString().contains("deltafeed-broker"))
                    .toList()) {
                Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
            }
        }
        Result first = deltafeed.run("--version");
        Result second = deltafeed.run("--version");

        assertThat(first.err()).contains("starts will be slower", "archiving.log");
        assertThat(second.err()).isEmpty();
        assertThat(List.of(first.status(), second.status())).containsOnly(0);
    }

    /** Follows the Dockerfile's last stage in a folder. No container is run. */
    @Test
    void theFilesOfTheImageStartFromTheirArchive() throws IOException {
        Path home = Files.createDirectory(folder.resolve("opt"));
        Launcher image = DeltafeedProcess.in(folder).script(home.resolve("entrypoint"));
        String dockerfile = Files.readString(Path.of("../Dockerfile")).replace("\\\n", "");
        for (String line : dockerfile.lines().toList()) {
            if (line.matches("(COPY|RUN) .*/opt/deltafeed.*")) {
                String step = line.replaceFirst("^COPY( --\\S+)* (/src/)?", "cd \"\\$0\" && cp -rp ")
                        .replaceFirst("^RUN ", "PATH=\\$JAVA_HOME/bin:\\$PATH; ")
                        .replace("/opt/deltafeed", home.toString());
                try (DeltafeedProcess process = image.startProgram(
                        List.of("sh", "-c", step, Path.of("..").toAbsolutePath().toString()))) {
                    assertThat(process.awaitExit().status())
                            .as(process.toString())
                            .isZero();
                }
            }
        }

        assertThat(image.run("--version").out()).startsWith("deltafeed ");
        assertThat(image.env("JAVA_TOOL_OPTIONS", LOG_CLASSES).run("--version").out())
                .contains(FROM_THE_ARCHIVE);
        assertThat(DeltafeedProcess.in(folder)
                        .jar(home.resolve("deltafeed.jar"))
                        .run("--version")
                        .out())
                .startsWith("deltafeed ");

        // The JVM passes over an archive that was made for another jar.
        Files.setLastModifiedTime(home.resolve("deltafeed.jar"), FileTime.from(Instant.EPOCH));
        assertThat(DeltafeedProcess.in(folder)
                        .script(home.resolve("check-archive"))
                        .run()
                        .status())
                .isEqualTo(1);
    }

    private static void assertStartsFromAnExistingArchive(Launcher launcher) {
        Result result = launcher.run("--version");
        assertThat(result.err()).isEmpty();
        // With a log option of the user's, the JVM's complaints go to standard output.
        assertThat(result.out()).contains(FROM_THE_ARCHIVE).doesNotContain("[error", "[warning");
    }

    private static Path anotherJdk() throws IOException {
        String running = System.getProperty("java.home");
        Path home = Path.of(System.getenv().getOrDefault("DELTAFEED_TEST_JDK", running));
        assumeFalse(Files.isSameFile(home, Path.of(running)), "DELTAFEED_TEST_JDK names no second JDK");
        return home;
    }
}

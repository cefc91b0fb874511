package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The real script in a checkout whose Maven counts its runs and whose Java prints its arguments. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
    @TempDir
    Path folder;

    private Path checkout;
    private Path link;

    @BeforeEach
    void layOutCheckout() throws IOException {
        checkout = folder.toRealPath().resolve("my checkout");
        script(checkout.resolve("deltafeed"), Files.readString(Path.of("../deltafeed")));
        script(checkout.resolve("mvnw"), """
                echo run >> builds; mkdir -p cli/target; touch cli/target/deltafeed.jar; [ ! -e broken ]
                """);
        script(folder.resolve("a jdk/bin/java"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
        Files.createDirectories(checkout.resolve(".mvn"));
        Files.createDirectories(checkout.resolve("cli/src/main"));
        Files.createFile(checkout.resolve("pom.xml"));
        Files.createFile(checkout.resolve("cli/pom.xml"));
        link = Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/deltafeed"));
    }

    @Test
    void passesArgumentsUntouchedThroughALinkAndASpace() throws Exception {
        assertThat(launch("", "init", "two words", "*"))
                .endsWith(
                        checkout + "/cli/target/deltafeed-thin.jar:/my plugins:/my plugins/*",
                        "io.deltafeed.cli.Main",
                        "init",
                        "two words",
                        "*");
    }

    @Test
    void buildsOnlyWhenTheJarIsMissingOrStale() throws Exception {
        launch("");
        launch("");
        assertThat(builds()).isEqualTo(1);

        Files.setLastModifiedTime(checkout.resolve("cli/target/deltafeed.jar"), FileTime.from(Instant.EPOCH));
        launch("");
        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void aFailedBuildLeavesNoJarAndNoLock() throws Exception {
        Files.createFile(checkout.resolve("broken"));

        assertThat(launch("")).isEmpty();
        assertThat(checkout.resolve("cli/target")).isEmptyDirectory();
        assertThat(checkout.resolve(".mvn")).isEmptyDirectory();
    }

    @Test
    void takesOverTheLockOfADeadBuildAndDistrustsItsJar() throws Exception {
        launch("");
        Process dead = new ProcessBuilder("true").start().onExit().get();
        Files.createSymbolicLink(checkout.resolve(".mvn/build.lock"), Path.of(String.valueOf(dead.pid())));

        assertThat(launch("")).contains("io.deltafeed.cli.Main");
        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void defaultsGiveWayToTheUsersFlags() throws Exception {
        assertThat(launch("")).contains("-XX:+UseSerialGC", "-Xmx512m");
        assertThat(launch("-XX:+UseG1GC")).contains("-XX:+UseG1GC", "-Xmx512m").doesNotContain("-XX:+UseSerialGC");
        assertThat(launch("-Xmx32m -Dx=y"))
                .contains("-XX:+UseSerialGC", "-Xmx32m", "-Dx=y")
                .doesNotContain("-Xms192m", "-Xmn64m", "-Xmx512m");
    }

    private List<String> launch(String javaOptions, String... args) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(link.toString()).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.command().addAll(List.of(args));
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment().put("JAVA_HOME", folder.resolve("a jdk").toString());
        builder.environment().put("DELTAFEED_PLUGINS", "/my plugins");
        builder.environment().put("JAVA_OPTS", javaOptions);
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
    }

    private int builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds")).size();
    }

    private static void script(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
    }
}

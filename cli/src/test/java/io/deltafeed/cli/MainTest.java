package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MainTest {
    @TempDir
    Path folder;

    static Stream<String> commands() {
        return Main.commandLine().getSubcommands().keySet().stream().filter(name -> !name.equals("help"));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpWithAnExampleOfItsOwn(String command) {
        Result help = Commands.run(command, "--help");

        assertThat(help.status()).isZero();
        assertThat(help.out()).contains("Examples:\n  deltafeed " + command).doesNotContain("Exit status: 0 done");
    }

    @Test
    void noCommandShowsTheCommands() {
        Result result = Commands.run();

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("Commands:", "sample");
    }

    @Test
    void aMistypedCommandGetsASuggestion() {
        Result result = Commands.run("sampel");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("'sampel'", "Did you mean: deltafeed sample");
    }

    @Test
    void aBadValueIsNamedWithoutAStackTrace() {
        assertThat(Commands.run("sample", folder, "--rate", "fast")).isEqualTo(new Result(2, "", """
                        deltafeed: Invalid value for option '--rate': 'fast' is not a double
                        See 'deltafeed sample --help'.
                        """));
    }

    @Test
    void failuresAreJsonOnRequest() throws Exception {
        Files.writeString(folder.resolve("mine.txt"), "");

        Result result =
                DeltafeedProcess.in(folder).env("DELTAFEED_LOG_FORMAT", "json").run("sample", ".");

        assertThat(result.status()).isEqualTo(2);
        assertThat(Json.MAPPER.readTree(result.err()).path("code").asString()).isEqualTo("INVALID_REQUEST");
    }

    @Test
    void sigtermEndsACommandCleanlyAndLibrariesStaySilent() {
        try (DeltafeedProcess writer = DeltafeedProcess.in(folder).start("sample", "orders", "--rate", "100")) {
            writer.awaitOutput("Writing to");

            Result result = writer.terminate();

            assertThat(result.status()).isZero();
            assertThat(result.err())
                    .matches("\\S+Z INFO  Writing to .*orders, .*\n\\S+Z INFO  Stopped at version .*\n");
        }
    }
}

package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OfferedCommandsTest {
    private static final String CONFIG = " --config '/etc/it'\\''s $HOME/d.yaml'";
    private static final String SERVERS = "--bootstrap-server 'a:9092,[::1]:9093'";

    private final OfferedCommands offered = new OfferedCommands(
            Config.parse("kafka: {bootstrap.servers: 'a:9092, [::1]:9093'}"), Path.of("/etc/it's $HOME/./d.yaml"));

    @ParameterizedTest
    @ValueSource(strings = {"s.d.t", "s.d.it's", "s.d.t-"})
    void completesAndFindsEachCommandWithoutThePunctuationAroundIt(String table) {
        List<String> bare = List.of(
                Remedy.move(table, "12 --only rows"),
                Remedy.reset(table) + " --only lines",
                Remedy.alterTopic("deltafeed.s.d.t", "max.message.bytes=2000"),
                "kafka-acls.sh --bootstrap-server BROKER --add --allow-principal User:NAME --topic t --operation Read",
                Remedy.reset(table));
        List<String> complete = bare.stream()
                .map(command -> command.startsWith("deltafeed")
                        ? command + CONFIG
                        : command.replace("--bootstrap-server BROKER", SERVERS))
                .toList();

        for (String joint : List.of(". Or: ", ", or ", " or ")) {
            String message = "Run: " + String.join(joint, bare) + ".";
            String completed = "Run: " + String.join(joint, complete) + ".";
            assertThat(offered.in(message, table)).isEqualTo(complete);
            assertThat(offered.complete(message)).isEqualTo(completed);
            assertThat(offered.complete(completed)).isEqualTo(completed);
        }
    }

    @Test
    void aCommandThatIsMentionedInQuotesGetsTheFileToo() {
        OfferedCommands relative = new OfferedCommands(Config.parse("{}"), Path.of("d.yaml"));
        String check = "deltafeed check --config " + Path.of("d.yaml").toAbsolutePath();

        assertThat(relative.complete("'deltafeed check' tries it.")).isEqualTo("'" + check + "' tries it.");
        assertThat(relative.in("'deltafeed check' tries it.", "s.d.t")).containsExactly(check);
    }

    @Test
    void takesNeitherAnotherTablesCommandNorShellSyntaxFromAQuotedLog() {
        String message = "It needs the feature 'deltafeed checkpoint move s.d.t2 --to latest ;"
                + " kafka-configs.sh --topic t;rm --x $(id)'.";

        assertThat(offered.in(message, "s.d.t")).containsExactly("kafka-configs.sh --topic t");
    }
}

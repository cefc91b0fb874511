package io.deltafeed.publisher.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OfferedCommandsTest {
    @Test
    void findsEachCommandWithoutThePunctuationAroundIt() {
        String table = "s.d.it's";
        List<String> commands = List.of(
                Remedy.move(table, "12 --only rows"),
                Remedy.reset(table) + " --only lines",
                Remedy.reset(table),
                Remedy.alterTopic("deltafeed.s.d.t", "max.message.bytes=2000"),
                "kafka-acls.sh --bootstrap-server BROKER --add --allow-principal User:NAME --topic t --operation Read");

        assertThat(OfferedCommands.in("Run: " + String.join(". Or: ", commands) + ".", table))
                .isEqualTo(commands);
    }

    @Test
    void takesNeitherAnotherTablesCommandNorShellSyntaxFromAQuotedLog() {
        String message = "It needs the feature 'deltafeed checkpoint move s.d.t2 --to latest ;"
                + " kafka-configs.sh --topic t;rm --x $(id)'.";

        assertThat(OfferedCommands.in(message, "s.d.t")).containsExactly("kafka-configs.sh --topic t");
    }
}

package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.SecuredBroker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged jar, and the launcher, with a login plug-in and a broker that needs it. */
@Tag("slow")
class PluginsIT {
    private static final String CONFIG = """
            kafka:
              bootstrap.servers: %s
              security.protocol: SASL_PLAINTEXT
              sasl.mechanism: PLAIN
              sasl.jaas.config: '%s required;'
              transaction.timeout.ms: 20000
            publisher: {checkpointPartitions: 1}
            shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, publish: {urls: location, rows: {}}}]}]}]
            """;

    @TempDir
    Path folder;

    /** Knows a password that the configuration does not. */
    public static final class Login extends PlainLoginModule {
        @Override
        public void initialize(Subject subject, CallbackHandler handler, Map<String, ?> state, Map<String, ?> options) {
            super.initialize(subject, handler, state, Map.of("username", "plugin", "password", "from-the-plugin"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKafkaClientLogsInThroughAPluginThatCannotReplaceALibrary(boolean throughLauncher) throws IOException {
        Path plugins = Files.createDirectory(folder.resolve("my plugins"));
        writePlugin(plugins.resolve("login.jar"));
        new RandomTable(folder.resolve("t"), 0).append(3);
        // Spring Boot's launcher would obey this file if it looked in the working folder.
        Files.writeString(folder.resolve("loader.properties"), "loader.main=Other");
        Map<String, String> secured = new HashMap<>(SecuredBroker.settings(Map.of("plugin", "from-the-plugin")));
        secured.put("super.users", "User:ANONYMOUS;User:plugin");
        Launcher deltafeed =
                DeltafeedProcess.in(folder).jar(Path.of("target/deltafeed.jar").toAbsolutePath());

        if (throughLauncher) {
            // A choice of its own keeps the launcher from making a class archive, which takes half a minute.
            deltafeed
                    .script(PackagedCheckout.in(folder.resolve("checkout")).launcher())
                    .env("JAVA_OPTS", "-Xshare:auto");
        }
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"), secured)) {
            Files.writeString(
                    folder.resolve("deltafeed.yaml"),
                    CONFIG.formatted(broker.bootstrapServers(), Login.class.getName()));
            Result without = deltafeed.run("status");
            Result with = deltafeed.env("DELTAFEED_PLUGINS", plugins.toString()).run("publish", "--once");

            assertThat(with.status()).as(with.toString()).isZero();
            assertThat(with.err()).contains("Every table has caught up");
            assertThat(without.status()).as(without.toString()).isEqualTo(2);
            assertThat(without.err()).contains(Login.class.getName(), "DELTAFEED_PLUGINS");
        }
    }

    private static void writePlugin(Path file) throws IOException {
        String login = Login.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file));
                InputStream compiled = Login.class.getResourceAsStream("/" + login)) {
            jar.putNextEntry(new JarEntry(login));
            compiled.transferTo(jar);
            // Plug-ins often bundle their own copies of libraries. This one would fail if it were loaded.
            jar.putNextEntry(new JarEntry("org/apache/kafka/clients/producer/KafkaProducer.class"));
            jar.write(0);
        }
    }
}

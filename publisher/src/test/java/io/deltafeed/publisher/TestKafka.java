package io.deltafeed.publisher;

import io.deltafeed.broker.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testcontainers.kafka.KafkaContainer;

/** The broker that the tests share: in this process, or in Docker under {@code -Pcontainers}. It ends with the JVM. */
public final class TestKafka {
    public static final String SERVERS = start();

    private TestKafka() {}

    private static String start() {
        String image = System.getProperty("deltafeed.kafka.image");
        if (image != null) {
            KafkaContainer container = new KafkaContainer(image).withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "500");
            container.start();
            return container.getBootstrapServers();
        }
        try {
            return EmbeddedBroker.start(Files.createTempDirectory(Path.of("target"), "broker"))
                    .bootstrapServers();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

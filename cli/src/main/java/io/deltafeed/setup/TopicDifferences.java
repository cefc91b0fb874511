package io.deltafeed.setup;

import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.status.Remedy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;

/** Compares a topic that exists with its {@code topicConfig}, which applies only when a topic is created. */
final class TopicDifferences {
    private TopicDifferences() {}

    /** Empty if the topic has every setting. A wrong {@code cleanup.policy} is reported elsewhere, with its consequence. */
    static Optional<String> describe(String topic, TopicSettings wanted, Supplier<Config> ask) {
        List<String> differences = new ArrayList<>();
        List<String> changes = new ArrayList<>();
        Map<String, String> settings = new TreeMap<>(wanted.required());
        settings.remove("cleanup.policy");
        if (settings.isEmpty()) {
            return Optional.empty();
        }
        Config actual = ask.get();
        settings.forEach((name, value) -> {
            ConfigEntry entry = actual.get(name);
            if (entry == null) {
                differences.add("the broker reports no setting called " + name);
            } else if (entry.value() != null && !normalized(entry.value()).equals(normalized(value))) {
                differences.add(name + " is " + entry.value() + ", not " + value);
                changes.add(name + "=" + (value.contains(",") ? "[" + value + "]" : value));
            }
        });
        return differences.isEmpty()
                ? Optional.empty()
                : Optional.of("It exists, so its 'topicConfig' is not applied: " + String.join("; ", differences) + "."
                        + (changes.isEmpty() ? "" : " Run: " + Remedy.alterTopic(topic, String.join(",", changes))));
    }

    /** A broker reports a value as it has parsed it, so 0.50 comes back as 0.5. */
    private static String normalized(String value) {
        try {
            return new BigDecimal(value).stripTrailingZeros().toString();
        } catch (NumberFormatException notANumber) {
            return value.replace(" ", "").toLowerCase(Locale.ROOT);
        }
    }
}

package io.deltafeed.connect;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/** Sends the changed rows of one Delta Lake table, or of all tables in a folder or a catalog's schema. */
public final class DeltaSourceConnector extends SourceConnector {
    static final String VERSION =
            requireNonNullElse(DeltaSourceConnector.class.getPackage().getImplementationVersion(), "unknown");

    private Map<String, String> properties = Map.of();
    private List<String> tables = List.of();
    private boolean discovers;

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public ConfigDef config() {
        return Property.definition();
    }

    @Override
    public Config validate(Map<String, String> given) {
        SettingsParser parser = new SettingsParser(given);
        Map<String, String> mistakes = new HashMap<>(parser.mistakes());
        if (mistakes.isEmpty()) {
            try (Inspection inspection = new Inspection(parser.settings())) {
                mistakes.putAll(inspection.mistakes(given));
            }
        }
        Map<String, ConfigValue> values = new TreeMap<>(config().validateAll(given));
        // A property that the definition lacks is shown without its value, since the worker would not know it for a
        // secret.
        mistakes.forEach((name, mistake) ->
                values.computeIfAbsent(name, ConfigValue::new).addErrorMessage(mistake));
        return new Config(List.copyOf(values.values()));
    }

    @Override
    public void start(Map<String, String> given) {
        Settings settings = Settings.of(given);
        properties = Map.copyOf(given);
        discovers = settings.discovers();
        if (discovers) {
            try (Inspection inspection = new Inspection(settings)) {
                tables = inspection.tableNames();
            }
        }
    }

    @Override
    public Class<? extends Task> taskClass() {
        return DeltaSourceTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return Assignment.deal(properties, tables, discovers ? maxTasks : 1);
    }

    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> given) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    /** Any offset may be removed. One that is set is tried against its table first. */
    @Override
    public boolean alterOffsets(Map<String, String> given, Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
        if (offsets.values().stream().anyMatch(Objects::nonNull)) {
            try (Inspection inspection = new Inspection(Settings.of(given))) {
                offsets.forEach((partition, offset) -> {
                    if (offset != null) {
                        inspection.requireUsable(partition, offset);
                    }
                });
            }
        }
        return true;
    }

    @Override
    public void stop() {
        // The tasks look for tables themselves, so nothing runs here.
    }
}

package io.deltafeed.connect;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.pairing.Spill;
import java.nio.file.Path;
import java.util.Map;

/**
 * A connector's checked properties.
 *
 * @param config has one schema, with one table or with {@code discover}
 */
record Settings(
        String connector, Config config, Topics topics, Conversion conversion, long memoryBytes, Path spillFolder) {

    /** Fails with a {@code ConfigException} that names every mistake. */
    static Settings of(Map<String, String> properties) {
        return new SettingsParser(properties).settings();
    }

    boolean discovers() {
        return !config.discoveries().isEmpty();
    }

    RowOptions optionsOf(TableConfig table) {
        RowOptions options = table.rowOptions();
        return table.publish()
                .flatMap(PublishConfig::rows)
                .orElseThrow()
                .applyTo(options)
                .withSpill(new Spill(options.spill().memoryBytes(), spillFolder))
                .withPacking(!conversion.takesBytes());
    }
}

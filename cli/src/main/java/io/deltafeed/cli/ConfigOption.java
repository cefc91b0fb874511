package io.deltafeed.cli;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.console.CommandsInLog;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.status.OfferedCommands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --config} option, as a mixin. */
final class ConfigOption {
    static final Path DEFAULT_FILE = Path.of("deltafeed.yaml");

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The configuration file. Default: deltafeed.yaml.")
    private @Nullable Path given;

    Path file() {
        return requireNonNullElse(given, DEFAULT_FILE);
    }

    boolean isGiven() {
        return given != null;
    }

    Config load() {
        Path file = file();
        if (file.equals(DEFAULT_FILE) && Files.notExists(file)) {
            throw ErrorCode.INVALID_CONFIGURATION.error("There is no " + file
                    + " in this folder. Name a file with --config, or write one with 'deltafeed init LOCATION'.");
        }
        return Config.load(file);
    }

    /** Loads the file for work whose logs and failures may offer commands, which then name this file. */
    <T> T use(BiFunction<Config, OfferedCommands, T> work) {
        Config config = load();
        OfferedCommands commands = new OfferedCommands(config, file());
        try (CommandsInLog unused = CommandsInLog.completeWith(commands)) {
            return work.apply(config, commands);
        } catch (DeltafeedException e) {
            throw commands.complete(e);
        }
    }

    /** Hands on each good change of the file, and the cause of each rejected change, until closed. */
    ConfigReloader watch(Config loaded, Consumer<Config> onChange, Consumer<Optional<String>> onRejection) {
        return ConfigReloader.watch(file(), loaded, onChange, onRejection);
    }
}

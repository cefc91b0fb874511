package io.deltafeed.storage.cloud;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's {@code core-site.xml}, where the reference server keeps its cloud credentials. */
public final class CoreSite {
    private static final String NAME = "core-site.xml";
    private static final String KEY_STORES = "hadoop.security.credential.provider.path";

    // Empty without a file, so that Hadoop's classes are then never loaded.
    private final Optional<Configuration> settings;

    private CoreSite(Optional<Configuration> settings) {
        this.settings = settings;
    }

    /** The first that exists: beside the configuration file, in {@code ./conf}, in HADOOP_CONF_DIR, on the class path. */
    public static CoreSite find(Path baseDirectory, Map<String, String> environment) {
        Optional<Path> file = Stream.concat(
                        Stream.of(baseDirectory, Path.of("conf")),
                        Stream.ofNullable(environment.get("HADOOP_CONF_DIR")).map(Path::of))
                .map(folder -> folder.resolve(NAME))
                .filter(Files::exists)
                .findFirst();
        URL resource = CoreSite.class.getClassLoader().getResource(NAME);
        if (file.isEmpty() && resource == null) {
            return new CoreSite(Optional.empty());
        }
        Object source = file.isPresent() ? file.get() : resource;
        try {
            Configuration configuration = new Configuration(false);
            configuration.setClassLoader(CoreSite.class.getClassLoader());
            configuration.addResource(file.isPresent() ? file.get().toUri().toURL() : resource);
            configuration.setQuietMode(false);
            // The first look reads the file. Hadoop does not trim this value, which editors may put on its own line.
            Optional.ofNullable(configuration.getTrimmed(KEY_STORES))
                    .ifPresent(path -> configuration.set(KEY_STORES, path));
            return new CoreSite(Optional.of(configuration));
        } catch (IOException | RuntimeException e) {
            // The parser's message may quote the text, and so a key.
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    source + " cannot be read. Check its permissions, and that it is well-formed XML.");
        }
    }

    /** With the keys that start with {@code specific} in place of their namesakes that start with {@code general}. */
    public CoreSite overriding(String general, String specific) {
        return new CoreSite(settings.map(original -> {
            Configuration copy = new Configuration(original);
            original.getPropsWithPrefix(specific).forEach((key, value) -> copy.set(general + key, value));
            return copy;
        }));
    }

    public Optional<String> text(String key) {
        return settings.map(configuration -> configuration.getTrimmed(key)).filter(value -> !value.isEmpty());
    }

    public Optional<Boolean> flag(String key) {
        return text(key).map(Boolean::parseBoolean);
    }

    /** From the file, or from a key store that its {@code hadoop.security.credential.provider.path} names. */
    public Optional<Secret> secret(String key) {
        try {
            char[] value = settings.isEmpty() ? null : settings.get().getPassword(key);
            return Optional.ofNullable(value)
                    .map(chars -> new String(chars).strip())
                    .filter(text -> !text.isEmpty())
                    .map(Secret::new);
        } catch (IOException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    key + " cannot be read from the credential provider of " + NAME + ".", e);
        }
    }

    public Configuration configuration() {
        return settings.orElseThrow();
    }
}

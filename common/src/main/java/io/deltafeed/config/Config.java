package io.deltafeed.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.core.SigningKey;
import io.deltafeed.registry.RegistryConfig;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * A configuration that passed every check that needs neither storage nor Kafka. Loading fails with {@code
 * INVALID_CONFIGURATION}.
 *
 * @param urlLifetime how long a signed URL lasts
 * @param directory the folder of the file
 */
public record Config(
        ServerConfig server,
        AccessConfig access,
        Optional<Secret> signingKey,
        Duration urlLifetime,
        List<StorageEntry> storage,
        Path directory,
        KafkaProperties kafka,
        PublisherConfig publisher,
        List<ShareConfig> shares,
        Optional<RegistryConfig> schemaRegistry,
        Catalogs catalogs) {
    public Config {
        storage = List.copyOf(storage);
        shares = List.copyOf(shares);
    }

    public static Config load(Path file) {
        return parse(decode(read(file), file), file, System.getenv());
    }

    /** Text that is in no file: relative paths start at the working directory. */
    public static Config parse(String yaml) {
        return parse(yaml, Path.of("deltafeed.yaml"), System.getenv());
    }

    /** Text as if it were in {@code file}, which errors name and where relative paths start. */
    public static Config parse(String yaml, Path file, Map<String, String> environment) {
        return parse(yaml, new Source(file, environment));
    }

    static Config parse(String yaml, Source source) {
        return ConfigParser.parse(source.parse(yaml), source.resolve("."));
    }

    /** The {@code discover} settings of all schemas that have them. */
    public List<DiscoveryConfig> discoveries() {
        return shares.stream()
                .flatMap(share -> share.schemas().stream())
                .flatMap(schema -> schema.discover().stream())
                .toList();
    }

    /** Every share's tables, in the file's order. As loaded, it has none of those that are to be discovered. */
    public List<TableConfig> tables() {
        return shares.stream().flatMap(share -> share.tables().stream()).toList();
    }

    /** The table called {@code share.schema.table}, whatever the case. */
    public Optional<TableConfig> table(String fullName) {
        return tables().stream()
                .filter(table -> table.name().toString().equalsIgnoreCase(fullName))
                .findFirst();
    }

    /** What to make {@link io.deltafeed.storage.Stores} from. Without a signing key, one process has one random key. */
    public StorageSettings storageSettings() {
        StorageSettings defaults = StorageSettings.defaults();
        SigningKey key = signingKey.map(SigningKey::new).orElse(defaults.signingKey());
        return new StorageSettings(storage, directory, urlLifetime, server.endpointUrl(), key, defaults.clock());
    }

    /** A copy with the port that the server really got, for a file that says {@code port: 0}. */
    public Config withPort(int port) {
        return withServer(server.withPort(port));
    }

    public Config withServer(ServerConfig changed) {
        return with(changed, access, shares);
    }

    public Config withShares(List<ShareConfig> changed) {
        return with(server, access, changed);
    }

    private Config with(ServerConfig server, AccessConfig access, List<ShareConfig> shares) {
        return new Config(
                server,
                access,
                signingKey,
                urlLifetime,
                storage,
                directory,
                kafka,
                publisher,
                shares,
                schemaRegistry,
                catalogs);
    }

    /** A copy in which only the chosen schemas keep their {@code discover}. */
    public Config discoveringOnly(BiPredicate<ShareConfig, SchemaConfig> wanted) {
        return withShares(shares.stream()
                .map(share -> new ShareConfig(
                        share.name(),
                        share.schemas().stream()
                                .map(schema -> wanted.test(share, schema)
                                        ? schema
                                        : new SchemaConfig(
                                                schema.name(), schema.tables(), schema.templates(), Optional.empty()))
                                .toList()))
                .toList());
    }

    /** A copy without what a rejected file takes away. Nothing that the file adds or allows is in it. */
    Config narrowedBy(String rejected, Source source) {
        ValidParts parts = new ValidParts(source, rejected);
        FileWords words = new FileWords(rejected, source);
        return with(
                server,
                new AccessNarrowing(this, parts, words).narrowed(),
                new SharesNarrowing(this, parts, words).narrowed());
    }

    static String decode(byte[] bytes, Path file) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(file + ": it is not UTF-8 text. Save it as UTF-8");
        }
    }

    static byte[] read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(HeapPlan.MAX_CONFIG_BYTES + 1);
            if (bytes.length > HeapPlan.MAX_CONFIG_BYTES) {
                throw ErrorCode.INVALID_CONFIGURATION.error(file + ": it has more than " + HeapPlan.MAX_CONFIG_BYTES
                        + " bytes, which is the limit for this heap. Shorten it, or raise -Xmx");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(file + ": there is no such file");
        } catch (AccessDeniedException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(file + ": this user may not read it");
        } catch (IOException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(file + ": it cannot be read: " + e.getMessage(), e);
        }
    }
}

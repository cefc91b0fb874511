package io.deltafeed.config;

import io.deltafeed.core.Secret;
import io.deltafeed.registry.RegistryConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the top level of the file, and hands each part to its own parser. */
final class ConfigParser {
    private static final int MAX_URL_SECONDS = 7 * 24 * 3600;

    private ConfigParser() {}

    static Config parse(Setting file, Path directory) {
        Section root = file.section(Keys.TOP);
        if (root.get("version").integer(1, Integer.MAX_VALUE, 1) != 1) {
            throw root.get("version").error("must be 1: a later one needs a later release of deltafeed");
        }
        checkKeysWithoutEffect(root);

        ServerConfig server = ServerParser.parse(root);
        Optional<Secret> signingKey = root.get("signingKey").optional(Setting::secret);
        PublisherConfig publisher = PublisherParser.parse(root.get("publisher"));
        Optional<RegistryConfig> registry = root.get("schemaRegistry").optional(RegistryParser::parse);
        Catalogs catalogs = CatalogsParser.parse(root);
        TableParser tables =
                new TableParser(new PublishParser(publisher, signingKey.isPresent(), registry.isPresent()));
        List<ShareConfig> shares = new SharesParser(tables, catalogs.unity().isPresent()).shares(root.get("shares"));
        return new Config(
                server,
                new AccessParser(AccessParser.spellings(shares.stream().map(ShareConfig::name)))
                        .parse(root, server.host()),
                signingKey,
                Duration.ofSeconds(root.get("preSignedUrlTimeoutSeconds").integer(1, MAX_URL_SECONDS, 3600)),
                StorageParser.parse(root.get("storage")),
                directory,
                kafka(root.get("kafka")),
                publisher,
                shares,
                registry,
                catalogs);
    }

    /** The reference server's files have these. */
    private static void checkKeysWithoutEffect(Section root) {
        root.get("deltaTableCacheSize").integer(0, Integer.MAX_VALUE, 0);
        root.get("stalenessAcceptable").flag(false);
        root.get("evaluatePredicateHints").flag(false);
        root.get("evaluateJsonPredicateHintsV2").flag(true);
    }

    private static KafkaProperties kafka(Setting setting) {
        Map<String, String> properties = new HashMap<>();
        DottedProperties.in(setting)
                .forEach((name, value) -> properties.put(name, DottedProperties.valueOf(name, value)));
        return new KafkaProperties(properties);
    }
}

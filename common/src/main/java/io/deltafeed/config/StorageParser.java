package io.deltafeed.config;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.AccessKeys;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the {@code storage} list. An entry's prefix decides which keys it may have. */
final class StorageParser {
    private StorageParser() {}

    static List<StorageEntry> parse(Setting storage) {
        List<StorageEntry> entries = new ArrayList<>();
        Map<StoragePrefix, Integer> lines = new HashMap<>();
        for (Setting item : storage.list()) {
            Setting written = item.anyKeys().get("prefix");
            StoragePrefix prefix = prefix(written);
            Integer earlier = lines.put(prefix, written.line());
            if (earlier != null) {
                throw written.error("is the same as on line " + earlier);
            }
            entries.add(
                    switch (prefix.scheme()) {
                        case "s3" -> s3(prefix, item);
                        case "gs" -> gcs(prefix, item);
                        default -> azure(prefix, item);
                    });
        }
        return entries;
    }

    private static StoragePrefix prefix(Setting setting) {
        String text = setting.text();
        try {
            return StoragePrefix.parse(text);
        } catch (DeltafeedException e) {
            throw setting.error("must be the start of a location, such as s3://bucket/, gs://bucket/folder/ or"
                    + " abfss://container@account.dfs.core.windows.net/");
        }
    }

    private static StorageEntry s3(StoragePrefix prefix, Setting item) {
        Section entry = item.section(Keys.S3);
        return new StorageEntry.S3(
                prefix,
                endpoints(entry),
                region(entry),
                entry.get("pathStyle").optional(flag -> flag.flag(false)),
                keys(entry),
                entry.get("roleArn")
                        .optional(arn -> matching(arn, "arn:[\\w-]+:\\S+", "like arn:aws:iam::123456789012:role/name")),
                entry.get("stsEndpoint").optional(StorageParser::url),
                entry.get("requesterPays").optional(flag -> flag.flag(false)));
    }

    private static StorageEntry azure(StoragePrefix prefix, Setting item) {
        Section entry = item.section(Keys.AZURE);
        return new StorageEntry.Azure(
                prefix,
                endpoints(entry),
                entry.get("accountKey")
                        .optional(key -> new Secret(
                                matching(key, "[A-Za-z0-9+/]+={0,2}", "the key alone, in Base64, as Azure shows it"))));
    }

    private static StorageEntry gcs(StoragePrefix prefix, Setting item) {
        Section entry = item.section(Keys.GCS);
        Optional<AccessKeys> keys = keys(entry);
        for (String other : List.of("credentialsFile", "signingAccount")) {
            if (keys.isPresent() && entry.get(other).hasValue()) {
                throw entry.get(other).error("cannot be combined with 'accessKey'. Keep one of them");
            }
        }
        return new StorageEntry.Gcs(
                prefix,
                endpoints(entry),
                entry.get("credentialsFile").optional(Setting::path),
                keys,
                entry.get("signingAccount")
                        .optional(account -> matching(
                                account, "[\\w.-]+@[\\w.-]+", "an address like name@project.iam.gserviceaccount.com")));
    }

    private static Endpoints endpoints(Section entry) {
        return new Endpoints(
                entry.get("endpoint").optional(StorageParser::url),
                entry.get("publicEndpoint").optional(StorageParser::url));
    }

    private static URI url(Setting setting) {
        return Endpoints.parse(setting.text())
                .orElseThrow(() -> setting.error("must be a URL such as http://minio:9000, with no _ in its host"));
    }

    static Optional<String> region(Section entry) {
        return entry.get("region").optional(region -> matching(region, "[\\w-]+", "a region such as us-east-1"));
    }

    static Optional<AccessKeys> keys(Section entry) {
        if (Stream.of("accessKey", "secretKey", "sessionToken")
                .noneMatch(key -> entry.get(key).hasValue())) {
            return Optional.empty();
        }
        return Optional.of(new AccessKeys(
                entry.get("accessKey").text(),
                entry.get("secretKey").secret(),
                entry.get("sessionToken").optional(Setting::secret)));
    }

    private static String matching(Setting setting, String pattern, String expected) {
        if (!setting.text().matches(pattern)) {
            throw setting.error("must be " + expected);
        }
        return setting.text();
    }
}

package io.deltafeed.server.access;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;

import io.deltafeed.config.AccessConfig;
import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.config.Recipient;
import io.deltafeed.config.ShareConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.storage.Stores;
import java.security.MessageDigest;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One configuration, ready to serve. A reload makes a new one, and a request keeps the one that it began with. */
public final class Catalog {
    private static final String BEARER = "Bearer ";

    private final Config config;
    private final Stores stores;
    private final Clock clock;
    private final Tokens tokens;
    private final Recipient anyone;
    private final Map<String, SharedTable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Catalog(Config config, Stores stores, DeltaTables logs, Tokens tokens, Clock clock) {
        this.config = config;
        this.stores = stores;
        this.clock = clock;
        this.tokens = tokens;
        this.anyone = new Recipient(
                "anonymous",
                List.of(),
                config.shares().stream().map(ShareConfig::name).collect(toSet()));
        for (TableConfig table : config.tables()) {
            tables.put(
                    key(table.name()),
                    new SharedTable(
                            table,
                            logs.open(stores.table(table.name(), table.location(), table.auxiliaryLocations()))));
        }
    }

    public Config config() {
        return config;
    }

    public Stores stores() {
        return stores;
    }

    public Tokens tokens() {
        return tokens;
    }

    /** Refuses with 401 unless the {@code Authorization} header has a recipient's token. */
    public Caller authenticate(@Nullable String authorization) {
        if (config.access().open()) {
            return new Caller(anyone, this);
        }
        byte[] hash = presentedHash(authorization);
        Recipient found = null;
        for (Recipient recipient : config.access().recipients()) {
            found = holds(recipient.tokens(), hash) ? recipient : found;
        }
        if (found == null) {
            throw Refusal.of(401, "The bearer token is not valid.");
        }
        return new Caller(found, this);
    }

    /** Metrics name every table, so they are for their own token, and for the one that sees every share anyway. */
    public void authenticateForMetrics(@Nullable String authorization) {
        AccessConfig access = config.access();
        if (access.open() && access.metricsTokens().isEmpty()) {
            return;
        }
        boolean allowed = holds(access.metricsTokens(), presentedHash(authorization))
                || authenticate(authorization).name().equals(AccessConfig.ALL_SHARES_RECIPIENT);
        if (!allowed) {
            throw Refusal.of(403, "Metrics need the token that the configuration has under 'metrics'.");
        }
    }

    /** Without regard to grants: for a name that the server itself has signed. */
    public Optional<SharedTable> table(TableName name) {
        return Optional.ofNullable(tables.get(key(name)));
    }

    private static String key(TableName name) {
        return name.share() + "/" + name.schema() + "/" + name.table();
    }

    private static byte[] presentedHash(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw Refusal.of(401, "The request needs the header 'Authorization: Bearer <token>'.");
        }
        return BearerToken.hash(authorization.substring(BEARER.length()).strip())
                .value()
                .getBytes(US_ASCII);
    }

    /** Compares hashes, in constant time. Only someone who has a token learns that it has expired. */
    private boolean holds(List<BearerToken> candidates, byte[] hash) {
        boolean held = false;
        for (BearerToken token : candidates) {
            if (MessageDigest.isEqual(token.sha256().value().getBytes(US_ASCII), hash)) {
                if (!token.isValidAt(clock.instant())) {
                    throw Refusal.of(401, "The bearer token has expired. Ask the provider for a new profile file.");
                }
                held = true;
            }
        }
        return held;
    }
}

package io.deltafeed.server.login;

import io.deltafeed.config.OidcConfig;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The keys of each configured issuer, which outlast a reload. Thread-safe. */
public final class Issuers {
    private final Clock clock;
    private final Map<OidcConfig.Issuer, IssuerKeys> keys = new ConcurrentHashMap<>();

    public Issuers(Clock clock) {
        this.clock = clock;
    }

    public void keepOnly(List<OidcConfig.Issuer> configured) {
        keys.keySet().retainAll(configured);
    }

    IssuerKeys keysOf(OidcConfig.Issuer issuer) {
        return keys.computeIfAbsent(issuer, absent -> new IssuerKeys(new Issuer(issuer), clock));
    }
}

package io.deltafeed.config;

import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads each recipient's {@code oidc}. */
final class OidcParser {
    private final Map<URI, OidcConfig.Issuer> issuers = new HashMap<>();
    private final Map<List<Object>, Integer> subjectLines = new HashMap<>();

    OidcConfig parse(Setting setting) {
        Section oidc = setting.section(Keys.OIDC);
        String subject = oidc.get("subject").text();
        OidcConfig parsed = new OidcConfig(
                issuer(oidc),
                oidc.get("audience").text(),
                oidc.get("subjectClaim").text("sub"),
                subject,
                new OidcConfig.Profile(
                        oidc.get("tokenEndpoint").optional(Setting::url),
                        oidc.get("clientId").text(subject),
                        oidc.get("scope").optional(Setting::text)));
        Integer earlier =
                subjectLines.put(parsed.identity(), oidc.get("subject").line());
        if (earlier != null) {
            throw oidc.get("subject").error("is the same as on line " + earlier + ". Each recipient needs its own");
        }
        return parsed;
    }

    private OidcConfig.Issuer issuer(Section oidc) {
        Setting url = oidc.get("issuer");
        if (url.text().contains("/.well-known/")) {
            throw url.error("must be the issuer as its tokens name it, without /.well-known/ and what follows");
        }
        OidcConfig.Issuer issuer = new OidcConfig.Issuer(
                url.baseUrl(),
                oidc.get("jwksUrl").optional(Setting::url),
                oidc.get("caFile").optional(Setting::path));
        if (!issuers.computeIfAbsent(issuer.url(), first -> issuer).equals(issuer)) {
            throw url.error("is that of an earlier recipient, so it needs the same 'jwksUrl' and 'caFile'");
        }
        return issuer;
    }
}

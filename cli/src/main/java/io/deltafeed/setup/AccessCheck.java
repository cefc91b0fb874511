package io.deltafeed.setup;

import io.deltafeed.config.AccessConfig;
import io.deltafeed.config.OidcConfig;
import io.deltafeed.config.Recipient;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.HostNames;
import io.deltafeed.server.login.Issuer;
import java.net.URI;
import java.time.Instant;
import java.util.function.Consumer;

/** Tries who may log in: each recipient's tokens, and each issuer's keys. */
final class AccessCheck {
    private static final String SUBJECT = "access";

    private AccessCheck() {}

    static void run(AccessConfig access, Consumer<Finding> report) {
        if (access.open()) {
            report.accept(Finding.warn(
                    SUBJECT, "Anyone on this machine can read every share. Add 'authorization' or 'recipients'."));
        }
        for (Recipient recipient : access.recipients()) {
            if (recipient.oidc().isEmpty()
                    && recipient.tokens().stream().noneMatch(token -> token.isValidAt(Instant.now()))) {
                report.accept(Finding.warn(
                        SUBJECT,
                        "Every token of " + recipient.name() + " has expired. Add one, or remove the recipient."));
            }
        }
        access.issuers().forEach(issuer -> report.accept(tryIssuer(issuer)));
    }

    private static Finding tryIssuer(OidcConfig.Issuer issuer) {
        String subject = "issuer " + issuer.url();
        try {
            int keys = new Issuer(issuer).countKeys();
            if (keys == 0) {
                return Finding.fail(
                        subject, "It has no public key. Have it sign its tokens with RSA or an elliptic curve.");
            }
            URI source = issuer.jwksUrl().orElse(issuer.url());
            return source.getScheme().equalsIgnoreCase("https") || HostNames.isLoopback(source.getHost())
                    ? Finding.ok(subject, keys == 1 ? "1 public key" : keys + " public keys")
                    : Finding.warn(
                            subject,
                            "Its keys come without TLS, so whoever can alter that traffic can log in. Use https.");
        } catch (DeltafeedException e) {
            return Finding.fail(subject, e);
        }
    }
}

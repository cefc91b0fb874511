package io.deltafeed.config;

import java.util.List;

/**
 * Who may ask the query service.
 *
 * @param open no token is asked for: the file has neither {@code authorization} nor {@code recipients}
 * @param recipients the holder of {@code authorization}'s token is the first, named {@link #ALL_SHARES_RECIPIENT}
 * @param metricsTokens these open the metrics, and no share
 */
public record AccessConfig(boolean open, List<Recipient> recipients, List<BearerToken> metricsTokens) {
    public static final String ALL_SHARES_RECIPIENT = "authorization";

    public AccessConfig {
        recipients = List.copyOf(recipients);
        metricsTokens = List.copyOf(metricsTokens);
    }

    /** Each once. */
    public List<OidcConfig.Issuer> issuers() {
        return recipients.stream()
                .flatMap(recipient -> recipient.oidc().stream())
                .map(OidcConfig::issuer)
                .distinct()
                .toList();
    }
}

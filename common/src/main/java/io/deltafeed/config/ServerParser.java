package io.deltafeed.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;

/** Reads the top-level keys that concern the query service. */
final class ServerParser {
    private static final long TEN_YEARS_MILLIS = Duration.ofDays(3650).toMillis();

    private ServerParser() {}

    static ServerConfig parse(Section root) {
        String endpoint = root.get("endpoint").optional(ServerParser::endpoint).orElse("/delta-sharing");
        return new ServerConfig(
                host(root.get("host"), "127.0.0.1"),
                root.get("port").integer(0, 65535, 8080),
                endpoint,
                root.get("publicUrl").optional(url -> publicUrl(url, endpoint)),
                root.get("ssl").optional(ServerParser::tls),
                queries(root),
                limits(root));
    }

    static String host(Setting setting, String fallback) {
        String host = setting.text(fallback).replaceFirst("^\\[(.*)]$", "$1");
        if (!host.matches("[\\w.-]+|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,7}")) {
            throw setting.error("must be a host name or an IP address, without a scheme or a port");
        }
        return host;
    }

    private static String endpoint(Setting setting) {
        String endpoint = ("/" + setting.textOrEmpty()).replaceAll("/+", "/").replaceFirst("/$", "");
        if (!endpoint.matches("(/[\\w~-][\\w.~-]*)*")) {
            throw setting.error("must be a path such as /delta-sharing. The scheme and host belong in 'publicUrl'");
        }
        return endpoint;
    }

    private static String publicUrl(Setting setting, String endpoint) {
        String url = setting.text().replaceFirst("/+$", "");
        if (!url.matches("https?://[^/@?#]+(/[^?#]*)?") || !isUri(url)) {
            throw setting.error("must be a URL such as https://share.example.com");
        }
        // People paste the endpoint of a profile file here.
        return URI.create(url).getRawPath().endsWith(endpoint)
                ? url.substring(0, url.length() - endpoint.length())
                : url;
    }

    private static boolean isUri(String text) {
        try {
            return new URI(text).isAbsolute();
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static TlsConfig tls(Setting setting) {
        Section ssl = setting.section(Keys.SSL);
        if (ssl.get("selfSigned").flag(false)) {
            return new TlsConfig.SelfSigned();
        }
        return new TlsConfig.PemFiles(
                ssl.get("certificateFile").path(),
                ssl.get("certificateKeyFile").path(),
                ssl.get("certificatePasswordFile").optional(Setting::path));
    }

    private static ServerConfig.Queries queries(Section root) {
        // The reference server reads a validity of 0 or less as the default.
        int credentialSeconds = root.get("temporaryCredentialValiditySeconds").integer(-1, 43_200, 0);
        return new ServerConfig.Queries(
                root.get("evaluateJsonPredicateHints").flag(true),
                root.get("queryTablePageSizeLimit").integer(1, Integer.MAX_VALUE, 10_000),
                millis(root.get("queryTablePageTokenTtlMs")).orElse(Duration.ofDays(3)),
                millis(root.get("refreshTokenTtlMs")).orElse(Duration.ofHours(1)),
                Duration.ofSeconds(credentialSeconds > 0 ? credentialSeconds : 3600));
    }

    private static Optional<Duration> millis(Setting setting) {
        return setting.optional(value -> Duration.ofMillis(value.number(1, TEN_YEARS_MILLIS)));
    }

    private static ServerConfig.Limits limits(Section root) {
        Section limits = root.get("limits").section(Keys.LIMITS);
        // As in the reference server, 0 means no timeout; a day stands in for that.
        int timeoutSeconds = root.get("requestTimeoutSeconds").integer(0, 86_400, 30);
        return new ServerConfig.Limits(
                limits.get("responsesPerRecipient").integer(1, 5_000, 100),
                limits.get("waitingRequests").optional(count -> (int) count.number(0, 1_000_000)),
                (long) limits.get("spillMegabytes").integer(1, Integer.MAX_VALUE, Integer.MAX_VALUE) << 20,
                timeoutSeconds == 0 ? Duration.ofDays(1) : Duration.ofSeconds(timeoutSeconds));
    }
}

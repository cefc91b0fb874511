package io.deltafeed.config;

import static io.deltafeed.config.AccessConfig.ALL_SHARES_RECIPIENT;

import io.deltafeed.core.Secret;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code authorization}, {@code recipients} and {@code metrics}. */
final class AccessParser {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d+){3}|::1|(0:){7}1");

    private final Map<String, String> shareSpellings;
    private final Map<Secret, Integer> tokenLines = new HashMap<>();
    private final UniqueNames recipientNames = new UniqueNames();
    private final OidcParser logins = new OidcParser();

    /** @param shareSpellings as {@link #spellings} gives them */
    AccessParser(Map<String, String> shareSpellings) {
        this.shareSpellings = shareSpellings;
    }

    /** Finds a share's own spelling by any other. Of two spellings, the first counts. */
    static Map<String, String> spellings(Stream<String> shareNames) {
        Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        shareNames.forEach(name -> spellings.putIfAbsent(name, name));
        return spellings;
    }

    AccessConfig parse(Section root, String host) {
        Setting authorization = root.get("authorization");
        Setting metrics = root.get("metrics");
        // Removing the last recipient must not open the shares to everyone.
        boolean open = !authorization.hasValue() && !root.get("recipients").isWritten();
        if (open && !LOOPBACK.matcher(host).matches()) {
            throw root.get("host")
                    .error("can be reached from other machines, so a token is required."
                            + " Add 'authorization' with a 'bearerToken', or 'recipients'");
        }
        List<Recipient> recipients = new ArrayList<>();
        if (authorization.hasValue()) {
            recipients.add(new Recipient(ALL_SHARES_RECIPIENT, tokensOf(authorization), shareSpellings.keySet()));
        }
        root.get("recipients").list().forEach(entry -> recipients.add(recipient(entry)));
        return new AccessConfig(open, recipients, metrics.hasValue() ? tokensOf(metrics) : List.of());
    }

    List<BearerToken> tokensOf(Setting holder) {
        return tokens(holder.section(Keys.TOKEN_HOLDER));
    }

    Recipient recipient(Setting entry) {
        Section recipient = entry.section(Keys.RECIPIENT);
        String name = recipientNames.add(recipient.get("name"));
        if (name.equalsIgnoreCase(ALL_SHARES_RECIPIENT)) {
            throw recipient.get("name").error("is taken: the audit log calls the holder of 'authorization' so");
        }
        Optional<OidcConfig> oidc = recipient.get("oidc").optional(logins::parse);
        boolean hasTokens = oidc.isEmpty()
                || Stream.of("bearerToken", "bearerTokenSha256", "tokens")
                        .anyMatch(key -> recipient.get(key).isWritten());
        if (oidc.isPresent() && recipient.get("expirationTime").hasValue()) {
            throw recipient
                    .get("expirationTime")
                    .error("would not end logins by 'oidc'. Put it on a token under 'tokens', or remove it");
        }
        return new Recipient(name, hasTokens ? tokens(recipient) : List.of(), grants(recipient.get("shares")), oidc);
    }

    Set<String> grants(Setting shares) {
        if (!shares.isWritten()) {
            throw shares.error("is missing. List the shares that this recipient may read, or write [\"*\"] for all");
        }
        Set<String> granted = new HashSet<>();
        for (Setting share : shares.list()) {
            String spelling = shareSpellings.get(share.text());
            if (spelling != null) {
                granted.add(spelling);
            } else if (share.text().equals("*")) {
                granted.addAll(shareSpellings.keySet());
            } else {
                throw share.error("names no share of this file");
            }
        }
        return granted;
    }

    /** Beside {@code tokens}, an {@code expirationTime} also holds for each entry that has none of its own. */
    private List<BearerToken> tokens(Section holder) {
        Optional<Instant> expiration = holder.get("expirationTime").optional(Setting::timestamp);
        List<Setting> listed = holder.get("tokens").list();
        List<BearerToken> tokens = new ArrayList<>();
        if (listed.isEmpty()
                || holder.get("bearerToken").isWritten()
                || holder.get("bearerTokenSha256").isWritten()) {
            tokens.add(token(holder, expiration, Optional.empty()));
        }
        UniqueNames names = new UniqueNames();
        for (Setting entry : listed) {
            Section section = entry.section(Keys.TOKEN);
            tokens.add(token(section, expiration, section.get("name").optional(names::add)));
        }
        return tokens;
    }

    private BearerToken token(Section section, Optional<Instant> defaultExpiration, Optional<String> name) {
        Setting plain = section.get("bearerToken");
        Setting hashed = section.get("bearerTokenSha256");
        if (plain.isWritten() && hashed.isWritten()) {
            throw hashed.error("stands beside 'bearerToken'. Keep one, or list both under 'tokens'");
        }
        Setting given = hashed.isWritten() ? hashed : plain;
        String text = given.text();
        if (hashed.isWritten() && !text.matches("\\p{XDigit}{64}")) {
            throw hashed.error("must be 64 hex digits, as from 'deltafeed token' or: printf %s \"$TOKEN\" | sha256sum");
        }
        Secret hash = hashed.isWritten()
                ? new Secret(text.toLowerCase(Locale.ROOT))
                : BearerToken.hash(plain.headerSecret().value());
        Integer earlier = tokenLines.put(hash, given.line());
        if (earlier != null) {
            throw given.error("is the same token as on line " + earlier + ". Each holder needs its own");
        }
        return new BearerToken(
                hash,
                plain.optional(Setting::secret),
                section.get("expirationTime").optional(Setting::timestamp).or(() -> defaultExpiration),
                name);
    }
}

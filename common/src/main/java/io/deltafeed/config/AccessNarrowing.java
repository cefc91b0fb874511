package io.deltafeed.config;

import static io.deltafeed.config.AccessConfig.ALL_SHARES_RECIPIENT;
import static io.deltafeed.config.ValidParts.ifValid;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Ends the tokens, logins and grants that a rejected file no longer has. A token is made to expire and stays in its list,
 * since a server without a metrics token may answer anyone.
 */
final class AccessNarrowing {
    private static final String METRICS = "the holder of 'metrics'";

    private final AccessConfig inUse;
    private final FileWords words;
    private final Map<String, String> shareSpellings;
    private final Map<String, Set<String>> grants = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The file's valid entries, by each hash of a token and each identity of a login that they have. */
    private final Map<Object, List<Recipient>> holders = new HashMap<>();

    private final Set<String> validNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final boolean areAllEntriesValid;
    private final boolean hasStrayLogin;

    AccessNarrowing(Config config, ValidParts file, FileWords words) {
        this.inUse = config.access();
        this.words = words;
        this.shareSpellings = AccessParser.spellings(Stream.concat(
                config.shares().stream().map(ShareConfig::name),
                ValidParts.byName(file.get("shares")).keySet().stream()));
        Setting recipients = file.get("recipients");
        List<Setting> listed = ValidParts.entries(recipients);
        for (int at = 0; at < listed.size(); at++) {
            Setting entry = listed.get(at);
            boolean isBeforeStray =
                    at + 1 < listed.size() && !listed.get(at + 1).isMapping();
            ifValid(entry, parser()::recipient).ifPresent(this::note);
            ifValid(entry::anyKeys).ifPresent(section -> noteGrants(section, isBeforeStray));
        }
        this.areAllEntriesValid = recipients.isList() && validNames.size() == listed.size();
        this.hasStrayLogin = file.hasStray("oidc") || Keys.OIDC.names().stream().anyMatch(file::hasStray);
        ifValid(file.get("authorization"), parser()::tokensOf)
                .ifPresent(tokens -> note(new Recipient(ALL_SHARES_RECIPIENT, tokens, shareSpellings.keySet())));
        ifValid(file.get("metrics"), parser()::tokensOf)
                .ifPresent(tokens -> note(new Recipient(METRICS, tokens, Set.of())));
    }

    AccessConfig narrowed() {
        return new AccessConfig(
                inUse.open(),
                inUse.recipients().stream().map(this::narrow).toList(),
                narrow(new Recipient(METRICS, inUse.metricsTokens(), Set.of())).tokens());
    }

    private Recipient narrow(Recipient recipient) {
        Set<String> shares = new HashSet<>(recipient.shares());
        shares.retainAll(grants.getOrDefault(recipient.name(), recipient.shares()));
        return new Recipient(
                recipient.name(),
                recipient.tokens().stream()
                        .map(token -> narrow(token, recipient))
                        .toList(),
                shares,
                recipient.oidc().filter(login -> stands(login, recipient)));
    }

    private BearerToken narrow(BearerToken token, Recipient owner) {
        List<Recipient> holding = holders.get(token.sha256());
        if (holding == null) {
            boolean stands = words.has(token.sha256().value())
                    || token.plain().filter(plain -> words.has(plain.value())).isPresent();
            return stands ? token : token.endingBy(Instant.EPOCH);
        }
        Instant end = holding.stream()
                .filter(holder -> standsInFor(holder, owner))
                .flatMap(holder -> holder.tokens().stream())
                .filter(written -> written.sha256().equals(token.sha256()))
                .map(written -> written.expirationTime().orElse(Instant.MAX))
                .max(Instant::compareTo)
                .orElse(Instant.EPOCH);
        return end.equals(Instant.MAX) ? token : token.endingBy(end);
    }

    /** A subject is often also a name, and an issuer that of other recipients, so words alone seldom show its end. */
    private boolean stands(OidcConfig login, Recipient owner) {
        List<Recipient> holding = holders.get(login.identity());
        if (holding != null) {
            return holding.stream().anyMatch(holder -> standsInFor(holder, owner));
        }
        boolean isRemoved = !hasStrayLogin && (areAllEntriesValid || validNames.contains(owner.name()));
        String issuer = login.issuer().url().toString();
        return !isRemoved
                && words.has(login.subject())
                && words.has(login.audience())
                && (words.has(issuer) || words.has(issuer + "/"));
    }

    /** Under another name, a token or a login goes on only if that name has all of the owner's shares. */
    private static boolean standsInFor(Recipient holder, Recipient owner) {
        return holder.name().equalsIgnoreCase(owner.name()) || holder.shares().containsAll(owner.shares());
    }

    /** @param isBeforeStray whether the next entry may be a grant that a wrong indentation has moved out of this one */
    private void noteGrants(Section entry, boolean isBeforeStray) {
        Setting shares = entry.get("shares");
        boolean isOnOneLine = shares.hasValue()
                && ValidParts.entries(shares).stream().allMatch(share -> share.line() == shares.line());
        if (isOnOneLine || !isBeforeStray) {
            ifValid(() -> Map.entry(entry.get("name").text(), parser().grants(shares)))
                    .ifPresent(valid -> grants.computeIfAbsent(valid.getKey(), first -> new HashSet<>())
                            .addAll(valid.getValue()));
        }
    }

    private void note(Recipient valid) {
        validNames.add(valid.name());
        Stream.concat(
                        valid.tokens().stream().map(BearerToken::sha256),
                        valid.oidc().stream().map(OidcConfig::identity))
                .forEach(key ->
                        holders.computeIfAbsent(key, first -> new ArrayList<>()).add(valid));
    }

    /** Each entry has a parser of its own, so that it is valid whatever the others say. */
    private AccessParser parser() {
        return new AccessParser(shareSpellings);
    }
}

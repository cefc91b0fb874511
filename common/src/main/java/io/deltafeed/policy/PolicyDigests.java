package io.deltafeed.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.codec.digest.HmacAlgorithms.HMAC_SHA_256;

import io.deltafeed.core.Digests;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacUtils;

/**
 * Tells whether the parts of a policy have changed, without storing a secret or a value. Each is empty where the policy
 * has no such part. It is part of a cursor's stored format.
 *
 * @param keys which key columns are hashed, and under which secret
 */
public record PolicyDigests(String keys, String columns, String where) {
    public static final PolicyDigests NONE = new PolicyDigests("", "", "");

    private static final int HEX_DIGITS = 16;

    public static PolicyDigests of(PolicyConfig policy, List<String> keyColumns) {
        List<String> hashed = policy.mask().keySet().stream()
                .filter(name -> policy.mask().get(name) == PolicyConfig.Mask.HASH)
                .map(PolicyDigests::lowerCase)
                .distinct()
                .sorted()
                .toList();
        List<String> hashedKeys = hashed.stream()
                .filter(name -> keyColumns.stream().anyMatch(key -> (name + ".").startsWith(lowerCase(key) + ".")))
                .toList();
        List<String> rules = Stream.of(
                        policy.include().stream().map(name -> "INCLUDE " + lowerCase(name)),
                        policy.exclude().stream().map(name -> "EXCLUDE " + lowerCase(name)),
                        policy.excludeIfPresent().stream().map(name -> "EXCLUDE_IF_PRESENT " + lowerCase(name)),
                        policy.mask().entrySet().stream().map(mask -> mask.getValue() + " " + lowerCase(mask.getKey())))
                .flatMap(ofOneKind -> ofOneKind)
                .distinct()
                .sorted()
                .toList();
        String secret = hashed.isEmpty() ? "" : policy.hashKey().orElseThrow().value();
        return new PolicyDigests(
                digest(secret, hashedKeys),
                digest(secret, rules),
                digest("", policy.where().stream().toList()));
    }

    private static String digest(String secret, List<String> parts) {
        return parts.isEmpty()
                ? ""
                : Digests.hex(HmacUtils.getInitializedMac(HMAC_SHA_256, ("policy " + secret).getBytes(UTF_8))
                                .doFinal(String.join("\n", parts).getBytes(UTF_8)))
                        .substring(0, HEX_DIGITS);
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

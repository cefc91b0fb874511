package io.deltafeed.config;

import io.deltafeed.config.PolicyConfig.Mask;
import io.deltafeed.core.Secret;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.sql.ConditionParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads a table's {@code policy}. A rule that is left empty is an error, since its data would otherwise leave. */
final class PolicyParser {
    private PolicyParser() {}

    static PolicyConfig parse(Setting setting) {
        if (!setting.isWritten()) {
            return PolicyConfig.NONE;
        }
        Section policy = setting.section(Keys.POLICY);
        for (String key : policy.keys()) {
            if (!policy.get(key).hasValue()) {
                throw policy.get(key).error("is empty. Give it a value, or remove it");
            }
        }
        List<String> exclude = policy.get("exclude").columnNames();
        Map<String, Mask> masks = masks(policy.get("mask").columnKeys(), exclude);
        Optional<Secret> hashKey = policy.get("hashKey").optional(Setting::secret);
        if (masks.containsValue(Mask.HASH) && hashKey.isEmpty()) {
            throw policy.get("mask").error("has a hash, which needs a secret 'hashKey' beside 'mask'");
        }
        PolicyConfig parsed =
                new PolicyConfig(exclude, masks, hashKey, policy.get("where").optional(PolicyParser::where));
        if (!parsed.hasRules()) {
            throw setting.error("has no rule. Indent 'exclude', 'mask' or 'where' under it, or remove it");
        }
        return parsed;
    }

    /** Rows could not be told apart by such a key. */
    static void requireKeysKept(Setting setting, List<String> keys, PolicyConfig policy) {
        for (String key : keys) {
            if (ColumnNames.isAmong(key, policy.exclude())
                    || ColumnNames.meantBy(key, policy.mask().keySet(), Function.identity()).stream()
                            .anyMatch(name -> policy.mask().get(name) == Mask.NULLIFY)) {
                throw setting.error(
                        "has " + key + ", which the policy excludes or nullifies. A key may only be hashed");
            }
        }
    }

    private static Map<String, Mask> masks(Section section, List<String> exclude) {
        Map<String, Mask> masks = new HashMap<>();
        for (String column : section.keys()) {
            if (ColumnNames.isAmong(column, exclude) || ColumnNames.isAmong(column, masks.keySet())) {
                throw section.get(column).error("has another rule already. Names are compared without case");
            }
            masks.put(column, section.get(column).choice(Mask.class));
        }
        return masks;
    }

    private static String where(Setting setting) {
        String sql = setting.text();
        try {
            ConditionParser.parse(sql);
            return sql;
        } catch (IllegalArgumentException e) {
            throw setting.error(String.valueOf(e.getMessage()));
        }
    }
}

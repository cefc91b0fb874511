package io.deltafeed.config;

import io.deltafeed.core.Secret;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.policy.PolicyConfig.Mask;
import io.deltafeed.schema.ColumnNames;
import io.deltafeed.sql.ConditionParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a table's {@code policy}. A rule that is left empty is an error, since its data would otherwise leave. */
final class PolicyParser {
    private PolicyParser() {}

    /** The rules that the setting itself has. It may use the {@code hashKey} of the policy that it adds to. */
    static PolicyConfig parse(Setting setting, PolicyConfig inherited) {
        Section policy = setting.section(Keys.POLICY);
        for (String key : policy.keys()) {
            if (!policy.get(key).hasValue()) {
                throw policy.get(key).error("is empty. Give it a value, or remove it");
            }
        }
        List<String> include = policy.get("include").columnNames();
        if (include.isEmpty() && policy.get("include").isWritten()) {
            throw policy.get("include").error("is empty, so nothing could leave. Remove it to include every column");
        }
        List<String> exclude = policy.get("exclude").columnNames();
        Map<String, Mask> masks = masks(policy.get("mask").columnKeys(), exclude);
        Optional<Secret> hashKey =
                policy.get("hashKey").optional(Setting::secret).or(inherited::hashKey);
        if (masks.containsValue(Mask.HASH) && hashKey.isEmpty()) {
            throw policy.get("mask").error("has a hash, which needs a secret 'hashKey' beside 'mask'");
        }
        PolicyConfig parsed = new PolicyConfig(
                include,
                exclude,
                policy.get("excludeIfPresent").columnNames(),
                masks,
                hashKey,
                policy.get("where").optional(PolicyParser::where).stream().toList(),
                List.of());
        if (setting.isWritten() && !parsed.hasRules() && !inherited.hasRules()) {
            throw setting.error("has no rule. Indent 'include', 'exclude', 'mask' or 'where' under it, or remove it");
        }
        return parsed;
    }

    /** Rows could not be told apart by such a key. */
    static void requireKeysKept(Setting setting, List<String> keys, PolicyConfig policy) {
        for (String key : keys) {
            if (!policy.includes(key)) {
                throw setting.error("has " + key + ", which the policy's 'include' leaves out. Add it there, whole");
            } else if (policy.withholds(key)) {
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

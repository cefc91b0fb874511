package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.policy.PolicyConfig.Mask;
import io.deltafeed.policy.PolicyDigests;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the file's policies are read, and how they add up. */
class PolicySettingsTest {
    private static final String EVERY_RULE =
            "{include: [id, ssn, a, b], exclude: [ssn], excludeIfPresent: [iban], mask: {a: hash, b: nullify}, hashKey: k, where: id > 0}";

    private static Config parse(String schema) {
        return Config.parse(
                "signingKey: k\nunityCatalog: {url: 'http://127.0.0.1:1'}\nshares: [{name: s, schemas: [{name: d, "
                        + schema + "}]}]");
    }

    private static TableConfig listed(String settings) {
        return parse("tables: [{name: t, location: t, " + settings + "}]")
                .tables()
                .get(0);
    }

    private static PolicyConfig alone(String policy) {
        return listed("policy: " + policy).policy();
    }

    private static PolicyConfig overridden(String defaults, String override) {
        return parse("discover: {location: lake, defaults: {policy: " + defaults + "}}, tables: [{name: t, policy: "
                        + override + "}]")
                .discoveries()
                .get(0)
                .overrides()
                .get(0)
                .fill(new TableTemplate.Found("t", "/lake/t", "/lake/t", List.of()))
                .policy();
    }

    private static PolicyDigests digests(PolicyConfig policy) {
        return PolicyDigests.of(policy, List.of("id"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "{}",
                "{exclude: []}",
                "{excludeIfPresent: [], mask: {}}",
                "{hashKey: k}",
                "{mask: {b: hash}}",
                "{include: [id, ssn, a, b, more]}",
                EVERY_RULE
            })
    void anOverrideTakesNothingAway(String override) {
        assertThat(overridden(EVERY_RULE, override)).isEqualTo(alone(EVERY_RULE));
    }

    @Test
    void anOverrideAddsEachKindOfRule() {
        PolicyConfig policy = overridden(
                EVERY_RULE,
                "{exclude: [phone], excludeIfPresent: [pin], mask: {a: nullify, c: hash}, where: a = 1 OR b = 2}");

        assertThat(policy.exclude()).containsExactly("ssn", "phone");
        assertThat(policy.excludeIfPresent()).containsExactly("iban", "pin");
        assertThat(policy.mask()).isEqualTo(Map.of("a", Mask.NULLIFY, "b", Mask.NULLIFY, "c", Mask.HASH));
        assertThat(policy.conditions()).containsExactly("id > 0", "a = 1 OR b = 2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        {include: [id, a, b]}         | [B, ID, c]            | id b
        {include: [id, home]}         | [home.city, homeland] | home.city
        {include: [home.city, a.b.c]} | [home, a.b.d]         | home.city
        {exclude: [ssn]}              | [id, ssn]             | id ssn
        """)
    void includesIntersectByPath(String defaults, String override, String both) {
        assertThat(overridden(defaults, "{include: " + override + "}").include())
                .containsExactly(both.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        {include: [other]} | nothing could leave
        {include: []}      | nothing could leave
        {hashKey: hunter2} | another 'hashKey'
        {where: }          | 'where' is empty
        {exclude: null}    | 'exclude' is empty
        {mask: {a: none}}  | must be nullify or hash
        false              | must be a mapping
        """)
    void anOverrideThatCannotBeAddedIsRefused(String override, String cause) {
        assertThatThrownBy(() -> overridden(EVERY_RULE, override))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anOverrideMayHaveItsOwnKeyWhereTheDefaultsHashNothing() {
        assertThat(overridden("{exclude: [ssn], hashKey: k}", "{mask: {a: hash}, hashKey: own}"))
                .isEqualTo(alone("{exclude: [ssn], mask: {a: hash}, hashKey: own}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        s3://lake/sales     | s3a://lake/sales/a b/  | true
        s3://lake/sales     | s3://lake/sales/tmp_1  | false
        s3://lake/sales     | s3://lake/sales/a/deep | false
        s3://lake/sales     | s3://lake/other/t      | false
        /lake               | file:///lake/t         | true
        uc://main.sales     | UC://Main.Sales.t      | true
        uc://main.sales     | uc://main.other.t      | false
        s3://lake/sales     | uc://main.sales.t      | true
        """)
    void aListedTableKeepsThePolicyThatDiscoveryWouldGiveIt(String searched, String location, boolean inherits) {
        Config config = parse(
                "discover: {location: '" + searched + "', exclude: 'tmp_*', defaults: {policy: {exclude: [ssn]}}},"
                        + " tables: [{name: t, location: '" + location + "', policy: {exclude: [phone]}}]");

        assertThat(config.tables().get(0).policy().exclude())
                .isEqualTo(inherits ? List.of("ssn", "phone") : List.of("phone"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        keys: [id], policy: {include: [a, id.part]}                     | 'include' leaves out
        policy: {include: [a]}, publish: {rows: {keys: [id]}}           | 'include' leaves out
        keys: [id], policy: {excludeIfPresent: [ID]}                    | may only be hashed
        policy: {include: [a]}, accessModes: [url]                      | whole files
        policy: {excludeIfPresent: [a]}, accessModes: [url]             | whole files
        policy: {include: [a]}, accessModes: [dir]                      | whatever the policy says
        policy: {excludeIfPresent: [a]}, accessModes: [dir]             | whatever the policy says
        policy: {include: [a]}, publish: {lines: true}                  | statistics of every column
        policy: {excludeIfPresent: [a]}, publish: {lines: true}         | statistics of every column
        """)
    void whatWouldPassOverAPolicyIsRefused(String settings, String cause) {
        assertThatThrownBy(() -> listed(settings)).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        rows: {columns: [id]}              | false
        rows: {columns: [id]}, lines: true | true
        rows: {columns: []}                | true
        rows: true                         | true
        """)
    void linesAreOffWithColumnsUnlessAskedFor(String publish, boolean lines) {
        assertThat(listed("publish: {" + publish + "}").publish().orElseThrow().lines())
                .isEqualTo(lines);
    }

    /** The expected digests are those of release 710e6b3. */
    @Test
    void digestsThatAReleaseStoredStayTheSame() {
        PolicyDigests released = new PolicyDigests("870ee2e6ed7380b9", "d67093f2d731e985", "ae18b1fe16df846d");

        assertThat(digests(alone("{exclude: [ssn, phone], mask: {id: hash, b: nullify}, hashKey: k, where: id > 0}")))
                .isEqualTo(released);
        assertThat(digests(overridden(
                        "{exclude: [ssn], mask: {id: hash}, hashKey: k, where: id > 0}",
                        "{exclude: [phone, SSN], mask: {b: nullify}, where: id > 0}")))
                .isEqualTo(released);
    }

    @Test
    void eachChangeOfARuleChangesTheDigests() {
        assertThat(Stream.of(
                                "include: [a]",
                                "include: [a, b]",
                                "exclude: [a]",
                                "excludeIfPresent: [a]",
                                "excludeIfPresent: [b]",
                                "include: [a], excludeIfPresent: [b]")
                        .map(rules -> digests(alone("{" + rules + "}")).columns()))
                .doesNotHaveDuplicates()
                .doesNotContain("");
        assertThat(digests(overridden("{where: a = 1}", "{where: b = 2}")))
                .isNotIn(digests(alone("{where: a = 1}")), digests(alone("{where: b = 2}")));
    }
}

package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.deltafeed.core.DeltafeedException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigErrorsTest {
    /** A table whose further keys start on line 8. */
    private static String table(String... lines) {
        return "shares:\n- name: s\n  schemas:\n  - name: d\n    tables:\n    - name: t\n      location: s3://b/t\n      "
                + String.join("\n      ", lines);
    }

    /** A schema whose further keys start on line 6. */
    private static String schema(String... lines) {
        return "unityCatalog: {url: 'http://uc'}\nshares:\n- name: s\n  schemas:\n  - name: d\n    "
                + String.join("\n    ", lines);
    }

    /** A recipient whose further keys start on line 4. */
    private static String recipient(String... lines) {
        return "recipients:\n- name: a\n  shares: []\n  " + String.join("\n  ", lines);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments("", 1, "empty"),
                arguments("version: 2", 1, "must be 1"),
                arguments("version: 1\nprot: 80", 2, "'prot' is not a known key. Did you mean 'port'?"),
                arguments(
                        "version: 1\nlocation: x",
                        2,
                        "It belongs in an entry of 'tables', or under 'discover'. Check its indentation"),
                arguments("version: 1\nlistener: x", 2, "is not a known key. The nearest is '"),
                arguments(table("history: true"), 8, "'history' is not a known key. Did you mean 'historyShared'?"),
                arguments(table("rows: {}"), 8, "'rows' is not known here. It belongs under 'publish'"),
                arguments(
                        "authorization: {tokens: [{name: a, bearerToken: b}, {name: A, bearerToken: c}]}",
                        1,
                        "repeats"),
                arguments("port: 1\nport: 2", 2, "'port' is already set on line 1"),
                arguments("port: hunter2", 1, "'port' must be a whole number from 0 to 65535"),
                arguments("port: ${KEY}", 1, "whole number"),
                arguments("signingKey: ${NOPE}", 1, "NOPE, which is not set"),
                arguments("signingKey: ${EMPTY}", 1, "EMPTY, which is empty"),
                arguments("signingKey: ${hunter2-key}", 1, "neither ${NAME}"),
                arguments("host: 0.0.0.0", 1, "a token is required"),
                arguments("host: localhost:80", 1, "without a scheme or a port"),
                arguments("publicUrl: https://me:hunter2@example.com", 1, "must be a URL"),
                arguments("authorization:\n\tbearerToken: hunter2", 2, "tab"),
                arguments("# Ours\nsigningKey:\u00a0hunter2\nport: 1", 2, "no-break space"),
                arguments("port: 1\nsigningKey:\u00a0hunter2\nhost: localhost", 2, "no-break space"),
                arguments("```yaml\nsigningKey: hunter2\n```", 1, "Markdown"),
                arguments("signingKey: hunter2\n```", 2, "Markdown"),
                arguments("authorization:\n  bearerToken:", 2, "'bearerToken' is empty"),
                arguments("authorization:\n  bearerToken:hunter2", 1, "a colon and a space"),
                arguments("authorization: {bearerToken:hunter2}", 1, "space after each colon"),
                arguments("authorization: {bearerToken: a,hunter2}", 1, "a key is not known here"),
                arguments("authorization: {bearerToken: ${KEY}}", 1, "in quotes"),
                arguments("authorization:\n  bearerToken: *hunter2", 2, "no anchor"),
                arguments("authorization:\n  bearerToken: !hunter2 x", 2, "tag"),
                arguments("authorization:\n  bearerToken: \"hunter2\nport: 1\n", 2, "not closed"),
                arguments("authorization:\n  bearerToken: \"\\hunter2\"", 2, "backslash"),
                arguments("port: 1\nsigningKey: hunter2\0", 2, "U+0000"),
                arguments("authorization: {bearerTokenSha256: hunter2}", 1, "64 hex digits"),
                arguments("recipients:\n- {name: a, bearerToken: hunter2}", 2, "'shares' is missing"),
                arguments("recipients:\n- {name: a, bearerToken: hunter2, shares: [x]}", 2, "names no share"),
                arguments(
                        "authorization: {bearerToken: hunter2}\nrecipients:\n- {name: a, bearerToken: hunter2, shares: []}",
                        3,
                        "same token as on line 1"),
                arguments("shares:\n- name: a\n- name: A", 3, "repeats the one on line 2"),
                arguments("shares:\n  name: a", 1, "must be a list"),
                arguments("shares:\n- name: a b", 2, "no space"),
                arguments("shares:\n- name: a\n  schemas: [{name: b.c}]", 3, "has a dot"),
                arguments("kafka:\n  a.b: hunter2\n  a: {b: hunter2}", 3, "sets a.b a second time"),
                arguments("kafka: &loop\n  a: *loop", 2, "the list or mapping that it is in"),
                arguments("kafka: " + "{abcdefghi: ".repeat(30) + "x" + "}".repeat(30), 1, "nested too deep"),
                arguments(
                        "x-a: &a " + "hunter2".repeat(100_000) + "\nkafka:\n  a: [" + "*a,".repeat(1000) + "]",
                        3,
                        "aliases written out"),
                arguments("port: 1\nsigningKey: " + "hunter2".repeat(200_000), 2, "more than 1000000 characters"),
                arguments(table("accessModes: [dir]"), 8, "whole history"),
                arguments(table("accessModes: [dir]", "historyShared: true", "startVersion: 1"), 8, "whole history"),
                arguments(table("publish: {format: json}"), 8, "must be parquet or delta"),
                arguments(table("publish: {from: yesterday}"), 8, "must be earliest"),
                arguments(table("startVersion: 4", "publish: {from: 3}"), 9, "below the table's 'startVersion'"),
                arguments(table("publish: {topic: a b}"), 8, "no Kafka topic name"),
                arguments(table("publish:").replace("name: t", "name: größe"), 8, "'topic' must be set"),
                arguments(table("publish: {topic: a, rows: {topic: a}}"), 8, "rows into a, which holds lines"),
                arguments(table("publish: {topic: deltafeed.checkpoints}"), 8, "holds checkpoints"),
                arguments("signingKey: ${file:${KEY}/a}", 1, "cannot be nested"),
                arguments("signingKey: ${file:}", 1, "nor ${file:PATH}"),
                arguments(
                        "publisher: {maxBytesPerSecond: 0}", 1, "'maxBytesPerSecond' must be a whole number from 1 on"),
                arguments("publisher: {maxBytesPerSecond: 10MB}", 1, "must be a whole number"),
                arguments(table("publish: {paused: later}"), 8, "'paused' must be true or false"),
                arguments(table("publish: {rows: {paused: true}}"), 8, "It belongs under 'publish'"),
                arguments(table("publish: {feed: both}"), 8, "must be changes or files or auto"),
                arguments(table("publish: {rows: {maxRowsPerSecond: 0.5}}"), 8, "must be a whole number from 1 on"),
                arguments(table("publish: {rows: {unchanged: drop}}"), 8, "must be auto or send or skip"),
                arguments(table("publish: {rows: {unchanged: skip}}"), 8, "needs keys"),
                arguments(table("publish: {rows: {progressTopic: a b}}"), 8, "'progressTopic' is no Kafka topic name"),
                arguments(table("publish: {rows: {rejectsTopic: ''}}"), 8, "'rejectsTopic' is empty"),
                arguments(
                        table("publish: {rows: {topic: a, progressTopic: a}}"),
                        8,
                        "progress records into a, which holds rows"),
                arguments(
                        table("publish: {topic: a, rows: {rejectsTopic: a}}"), 8, "rejects into a, which holds lines"),
                arguments(table("publish: {rows: {progressTopic: a, rejectsTopic: a}}"), 8, "holds progress records"),
                arguments(
                        table("publish: {rows: {progressTopic: deltafeed.status}}"), 8, "the publisher's own records"),
                arguments(
                        table("publish: {rows: {rejectsTopic: deltafeed.rows8-ticks}}"),
                        8,
                        "the publisher's own records"),
                arguments(table("publish: {topicConfig: retention.ms=1}"), 8, "must be a mapping"),
                arguments(
                        table("publish:", "  topicConfig:", "    cleanup.policy: compact"),
                        10,
                        "only a table's last line"),
                arguments(table("publish: {topicConfig: {cleanup: {policy: [delete, compact]}}}"), 8, "must be delete"),
                arguments(table("publish: {topicConfig: {unclean.leader.election.enable: TRUE}}"), 8, "loses records"),
                arguments(table("publish: {topicConfig: {message.format.version: 0.10.2}}"), 8, "no transactions"),
                arguments(
                        table("publish: {topicConfig: {max.decompressed.message.bytes: 9}}"),
                        8,
                        "Use max.message.bytes"),
                arguments(table("publish: {rows: {topicConfig: {cleanup.policy: compact}}}"), 8, "rows without keys"),
                arguments(
                        table("keys: id", "publish: {rows: {topicConfig: {cleanup.policy: 'compact,delete'}}}"),
                        9,
                        "retention would delete rows"),
                arguments(
                        table("keys: id", "publish: {rows: {topicConfig: {delete.retention.ms: 0}}}"),
                        9,
                        "misses deletes"),
                arguments(table("publish: {rows: {keys: [id], columns: [a]}}"), 8, "key column id"),
                arguments(table("publish: {rows: {keys: [sira], columns: [sıra]}}"), 8, "key column sira"),
                arguments(table("publish: {rows: {keys: [id, ID]}}"), 8, "repeats an earlier one"),
                arguments(table("policy:", "exclude: [ssn]"), 9, "'exclude' is not known here"),
                arguments(table("policy:"), 8, "has no rule"),
                arguments(table("policy: {exclude: []}"), 8, "has no rule"),
                arguments(table("policy:", "  exclude: [a]", "  where:"), 10, "'where' is empty"),
                arguments(table("policy: {exlude: [a]}"), 8, "Did you mean 'exclude'"),
                arguments(table("policy: {exclude: 'a, b'}"), 8, "must be a list"),
                arguments(table("policy: {mask: [a]}"), 8, "must be a mapping"),
                arguments(table("policy: {mask: {a: hunter2}}"), 8, "must be nullify or hash"),
                arguments(table("policy: {mask: {a: hash}}"), 8, "needs a secret 'hashKey'"),
                arguments(table("policy: {exclude: [a], mask: {A: nullify}}"), 8, "another rule"),
                arguments(table("policy:", "  where: upper(a) = 'hunter2'"), 9, "the function upper"),
                arguments(table("keys: [id]", "policy: {exclude: [ID]}"), 8, "may only be hashed"),
                arguments(
                        table("policy: {mask: {id: nullify}}", "publish: {rows: {keys: [id]}}"),
                        9,
                        "may only be hashed"),
                arguments(table("policy: {exclude: [a]}", "accessModes: [url]"), 9, "whole files"),
                arguments(
                        table("policy: {where: a = 1}", "accessModes: [dir]", "historyShared: true"),
                        9,
                        "whatever the policy says"),
                arguments(table("policy: {exclude: [a]}", "publish: {lines: true}"), 9, "statistics of every column"),
                arguments(table("policy: {exclude: [a]}", "publish: {}"), 9, "nothing would be published"),
                arguments(table("publish: {recover: snapshot, rows: {}}"), 8, "needs 'rows' with 'keys'"),
                arguments(table("publish: {rows: {format: avro}}"), 8, "needs a registry"),
                arguments(table("publish: {rows: {timestamps: micros}}"), 8, "always text"),
                arguments("schemaRegistry: {url: 'https://me:hunter2@example.com'}", 1, "no login"),
                arguments("schemaRegistry: {url: 'hunter2:8081'}", 1, "starts with http"),
                arguments("schemaRegistry: {url: 'http://a', password: hunter2}", 1, "'username' is missing"),
                arguments(
                        "schemaRegistry: {url: 'http://a', username: a, password: b, token: hunter2}", 1, "one login"),
                arguments("schemaRegistry: {url: 'http://a', token: \"hunter2\\nHost: b\"}", 1, "HTTP header"),
                arguments(table().replace("s3://b/t", "uc://a.b.c"), 7, "Add 'unityCatalog'"),
                arguments(schema("tables: [{name: t, location: 'uc://a.b'}]"), 6, "must name a table"),
                arguments(schema("tables: [{name: t, location: 'uc:a.b.c'}]"), 6, "must name a table"),
                arguments(
                        schema("tables: [{name: t, location: t, auxiliaryLocations: 'uc://a.b.c'}]"),
                        6,
                        "a folder in storage"),
                arguments(schema("tables: [{name: t}]"), 6, "'location' is missing"),
                arguments(schema("discover: {location: a, exclude: ['*.*', 'tmp_%']}"), 6, "one table's own name"),
                arguments(schema("discover: {location: 'uc://a.b', exclude: a.b.tmp}"), 6, "one table's own name"),
                arguments(schema("discover:"), 6, "'location' is missing"),
                arguments(schema("discover: {location: 'uc://a.b.c'}"), 6, "must name a schema"),
                arguments(schema("discover: {location: a, include: []}"), 6, "no table would be found"),
                arguments(schema("discover: {location: a, exclude: 'a*, b*'}"), 6, "one table's own name"),
                arguments(schema("discover: {location: a, exclude: ['tmp_.*']}"), 6, "one table's own name"),
                arguments(schema("discover:", "  location: a", "  include: [*]"), 8, "in quotes"),
                arguments(schema("discover: {location: a, intervalSeconds: 0}"), 6, "from 1 to 86400"),
                arguments(schema("discover: {location: a, defaults: {id: x}}"), 6, "'id' is not known here"),
                arguments(schema("discover: {location: a, defaults: {publish: {}}}"), 6, "'signingKey'"),
                arguments(
                        schema(
                                "discover: {location: a, defaults: {keys: [id]}}",
                                "tables: [{name: t, policy: {exclude: [id]}}]"),
                        6,
                        "may only be hashed"),
                arguments(
                        schema("discover: {location: a}", "tables: [{name: t, location: }]"), 7, "'location' is empty"),
                arguments("unityCatalog: {url: 'https://uc/?o=hunter2'}", 1, "no ?"),
                arguments("unityCatalog: {url: 'http://a', token: \"hunter2\\nHost: b\"}", 1, "HTTP header"),
                arguments("unityCatalog: {url: 'http://a', token: hunter2, clientId: a}", 1, "one login"),
                arguments(
                        "unityCatalog: {url: 'http://a', clientId: a, clientSecret: hunter2}",
                        1,
                        "'tokenEndpoint' is missing"),
                arguments(recipient("oidc: {issuer: 'https://a', subject: b}"), 4, "'audience' is missing"),
                arguments(recipient("oidc: {issuer: 'https://a', audience: b}"), 4, "'subject' is missing"),
                arguments(
                        recipient(
                                "oidc: {issuer: 'https://a/.well-known/openid-configuration', audience: b, subject: c}"),
                        4,
                        "without /.well-known/"),
                arguments(
                        recipient(
                                "oidc: {issuer: 'https://a', audience: b, subject: c}",
                                "expirationTime: 2030-01-01T00:00:00Z"),
                        5,
                        "would not end logins"),
                arguments(
                        recipient("oidc: &same {issuer: 'https://a', audience: b, subject: c}")
                                + "\n- {name: b, shares: [], oidc: *same}",
                        4,
                        "needs its own"),
                arguments(table("publish:").replace("s3://b/t", "t"), 8, "'signingKey'"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("mistakes")
    void givesTheLineAndTheCauseButNoSecret(String yaml, int line, String cause) {
        assertThatThrownBy(() -> ConfigTest.parse(yaml))
                .isInstanceOf(DeltafeedException.class)
                .hasMessageContaining("config.yaml, line " + line + ": ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"listener: x", "prot: 80", "storage: [{prefix: 'gs://b', region: x}]"})
    void blamesTheIndentationOnlyForAKeyOfAnotherLevel(String yaml) {
        assertThatThrownBy(() -> ConfigTest.parse(yaml))
                .hasMessageContaining("known")
                .hasMessageNotContaining("indent");
    }
}

package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The topics of listed and of discovered tables, and their settings. */
class SharedTopicsTest {
    private static SchemaConfig schema(String settings) {
        return ConfigTest.parse("unityCatalog: {url: 'http://uc'}\nshares: [{name: s, schemas: [{name: d, %s}]}]"
                        .formatted(settings))
                .shares()
                .get(0)
                .schemas()
                .get(0);
    }

    private static DiscoveryConfig discovery(String location, String publish, String overrides) {
        return schema("discover: {location: '%s', defaults: {publish: %s}}, tables: [%s]"
                        .formatted(location, publish, overrides))
                .discover()
                .orElseThrow();
    }

    private static PublishConfig found(TableTemplate template, String name, String... primaryKey) {
        return template.fill(new TableTemplate.Found(name, "s3://b/" + name, "s3://b/" + name, List.of(primaryKey)))
                .publish()
                .orElseThrow();
    }

    private static SchemaConfig twoTables(String first, String second) {
        return schema(
                "tables: [{name: a, location: 's3://b/a', publish: %s}, {name: b, location: 's3://b/b', publish: %s}]"
                        .formatted(first, second));
    }

    @ParameterizedTest
    @ValueSource(strings = {"progressTopic", "rejectsTopic"})
    void tablesShareATopicOfOneKindButNotWithAnotherKind(String key) {
        String publish = "{rows: {" + key + ": deltafeed.s.d.x}}";
        Function<PublishConfig, Optional<String>> topic =
                table -> table.rows().flatMap(rows -> rows.progressTopic().or(rows::rejectsTopic));
        TableTemplate defaults = discovery("s3://b", publish, "").defaults();

        assertThat(twoTables(publish, publish).tables())
                .map(table -> topic.apply(table.publish().orElseThrow()))
                .containsOnly(Optional.of("deltafeed.s.d.x"));
        assertThat(Stream.of("a", "b").map(name -> topic.apply(found(defaults, name))))
                .containsOnly(Optional.of("deltafeed.s.d.x"));
        assertThatThrownBy(() -> twoTables(publish, "{rows: {topic: deltafeed.s.d.x}}"))
                .hasMessageContaining("would put rows into deltafeed.s.d.x");
        assertThatThrownBy(() -> found(defaults, "x")).hasMessageContaining("would put lines into deltafeed.s.d.x");
        assertThatThrownBy(() -> discovery("s3://b", publish, "{name: a, publish: {topic: deltafeed.s.d.x}}"))
                .hasMessageContaining("would put lines into deltafeed.s.d.x");
    }

    @Test
    void anOverrideAddsReplacesAndTakesBackSettingsOfTheDefaults() {
        DiscoveryConfig discovery = discovery(
                "s3://b",
                "{topicConfig: {retention: {ms: 5}}, rows: {topicConfig: {segment.ms: 1, flush.ms: 2, preallocate: true}}}",
                "{name: a, publish: {rows: {topicConfig: {segment.ms: 3, flush.ms: null, retention.ms: -1}}}}");
        PublishConfig overridden = found(discovery.overrides().get(0), "a");

        assertThat(found(discovery.defaults(), "b").rows().orElseThrow().topicConfig())
                .isEqualTo(Map.of("segment.ms", "1", "flush.ms", "2", "preallocate", "true"));
        assertThat(overridden.topicConfig()).isEqualTo(Map.of("retention.ms", "5"));
        assertThat(overridden.rows().orElseThrow().topicConfig())
                .isEqualTo(Map.of("segment.ms", "3", "retention.ms", "-1", "preallocate", "true"));
    }

    @Test
    void aCleanupPolicyIsJudgedOnceTheCatalogHasGivenTheKeys() {
        TableTemplate defaults = discovery("uc://c.d", "{rows: {topicConfig: {cleanup.policy: compact}}}", "")
                .defaults();

        assertThat(found(defaults, "a", "id").rows().orElseThrow().topicConfig())
                .containsEntry("cleanup.policy", "compact");
        assertThatThrownBy(() -> found(defaults, "b")).hasMessageContaining("must be delete for rows without keys");
    }

    @Test
    void tablesThatShareATopicAgreeOnItsSettings() {
        String lines = "{topic: all, topicConfig: {retention.ms: 5}}";

        assertThat(twoTables(lines, lines).tables()).hasSize(2);
        assertThatThrownBy(() -> twoTables(lines, "{topic: all}")).hasMessageContaining("same as that of s.d.a");
        assertThatThrownBy(() -> twoTables("{rows: {topic: all}}", "{rows: " + lines + "}"))
                .hasMessageContaining("same as that of s.d.a");
    }
}

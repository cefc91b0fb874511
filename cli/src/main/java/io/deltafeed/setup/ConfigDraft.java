package io.deltafeed.setup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.deltafeed.config.UnityCatalogConfig;
import io.deltafeed.core.SigningKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/**
 * A first configuration, written as text because its comments are half of its use. It has a fresh token and signing key.
 *
 * @param kafka the bootstrap servers, if the tables are to be published
 * @param keys for each table that has all of these columns
 */
public record ConfigDraft(Optional<String> kafka, Optional<UnityCatalogConfig> catalog, List<String> keys) {
    public static final String CATALOG_TOKEN_VARIABLE = "UC_TOKEN";

    /** Writes a configuration that has an entry for each table. */
    public String listing(Survey survey) {
        TableDraft entries = new TableDraft(kafka.isPresent(), keys, false, survey.isOfShare());
        StringBuilder yaml = head(survey);
        survey.tables().stream()
                .collect(groupingBy(table -> table.name().schema(), LinkedHashMap::new, toList()))
                .forEach((schema, members) -> {
                    yaml.append("      - name: " + YamlText.scalar(schema) + "\n        tables:\n");
                    members.forEach(table -> yaml.append(entries.whole(table).indent(10)));
                });
        return yaml.toString();
    }

    /** With {@code discover} for each folder that has tables, and an entry only for a table that needs one. */
    public String discovering(Survey survey) {
        return head(survey)
                + new DiscoveryDraft(kafka.isPresent(), keys, survey.isOfShare())
                        .schemas(survey)
                        .indent(6);
    }

    private StringBuilder head(Survey survey) {
        StringBuilder yaml = new StringBuilder("""
                # deltafeed's configuration. It holds secrets: keep it private, or write ${NAME} for each
                # and set NAME in the environment. 'deltafeed check' tries it.
                version: 1
                host: 127.0.0.1   # 0.0.0.0 serves other machines too; then also set publicUrl
                port: 8080
                signingKey: "%s"   # signs file URLs and page tokens
                authorization:
                  bearerToken: "%s"   # reads every share
                """.formatted(
                SigningKey.randomSecret().value(), SigningKey.randomSecret().value()));
        catalog.ifPresent(unity -> yaml.append(
                        "unityCatalog:\n  url: " + YamlText.scalar(unity.url().toString()) + "\n")
                .append(unity.login().isPresent() ? "  " : "  # ")
                .append("token: \"${" + CATALOG_TOKEN_VARIABLE + "}\"\n"));
        if (!survey.root().startsWith("/")) {
            yaml.append(
                    catalog.isPresent()
                            ? "# The catalog gives the credentials. A 'storage' entry gives an endpoint other than the cloud's own.\n"
                            : "# Credentials and endpoints come from the environment, unless a 'storage' entry gives them.\n");
        }
        kafka.ifPresent(servers -> yaml.append("""
                kafka:   # any Kafka client property
                  bootstrap.servers: %s
                publisher:
                  port: 8081   # status page, health and metrics
                """.formatted(YamlText.scalar(servers))));
        return yaml.append("shares:\n  - name: " + TableNames.SHARE + "\n    schemas:\n");
    }
}

package io.deltafeed.catalog;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.config.CatalogName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;

/** What Glue says of one table, which depends on who has registered it. */
record GlueTable(Table table) {
    /** Spark, Athena and a crawler each name the format in a parameter of their own. */
    private static final List<String> FORMAT_PARAMETERS =
            List.of("spark.sql.sources.provider", "table_type", "classification");

    private static final String SPARK_PLACEHOLDER = "-__PLACEHOLDER__";

    String name() {
        return requireNonNullElse(table.name(), "");
    }

    /** A resource link may be one too, for all that the link itself says. */
    boolean mayBeDelta() {
        return table.targetTable() != null
                || (!"VIRTUAL_VIEW".equals(table.tableType())
                        && FORMAT_PARAMETERS.stream()
                                .anyMatch(key -> valueOf(table.parameters(), key)
                                        .filter("delta"::equalsIgnoreCase)
                                        .isPresent()));
    }

    /** Why its files may not be read. It goes on from the table's name. */
    Optional<String> refusal() {
        if (Boolean.TRUE.equals(table.isRegisteredWithLakeFormation())) {
            // Glue does not say whether a filter applies, and leaves the hidden columns out of its answer.
            return Optional.of(
                    "is governed by Lake Formation, and reading its files would pass over its row and column filters."
                            + " If deltafeed may read all of it, give its folder as the location.");
        } else if (table.targetTable() != null) {
            return Optional.of(
                    "is a resource link. Name the table that it points at, with its account as glue.catalogId.");
        }
        return folder().isPresent()
                ? Optional.empty()
                : Optional.of("has no location of its files in Glue. Give its folder as the location.");
    }

    /** Only for a table without a {@link #refusal}. Glue has no id for a table, so its log alone shows a replacement. */
    TableEntry entry(CatalogName name) {
        return new TableEntry(
                name(),
                name.toString(),
                List.of(),
                Optional.of(new TableEntry.Registration(name, "", folder().orElseThrow(), false)));
    }

    /** Spark keeps the true folder among the SerDe's parameters, and a crawler may point at a manifest inside it. */
    private Optional<String> folder() {
        Optional<StorageDescriptor> storage = Optional.ofNullable(table.storageDescriptor());
        return storage.map(StorageDescriptor::serdeInfo)
                .map(SerDeInfo::parameters)
                .flatMap(parameters -> valueOf(parameters, "path"))
                .or(() -> storage.map(StorageDescriptor::location)
                        .filter(location -> !location.isBlank() && !location.contains(SPARK_PLACEHOLDER)))
                .or(() -> valueOf(table.parameters(), "location"))
                .map(location -> location.strip().replaceFirst("(/_symlink_format_manifest)?/*$", ""));
    }

    private static Optional<String> valueOf(Map<String, String> parameters, String key) {
        return parameters.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(key)
                        && entry.getValue() != null
                        && !entry.getValue().isBlank())
                .map(Map.Entry::getValue)
                .findFirst();
    }
}

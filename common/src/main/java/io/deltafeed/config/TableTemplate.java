package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of a table whose name, place or keys are known only once it has been found. Thread-safe. */
public final class TableTemplate {
    private final TableParser parser;
    private final Section settings;
    private final TableConfig sample;

    /**
     * What finding a table tells of it.
     *
     * @param location as the configuration would name it
     * @param storageLocation where its files lie
     * @param primaryKey empty if it has none
     */
    public record Found(String name, String location, String storageLocation, List<String> primaryKey) {
        public Found {
            primaryKey = List.copyOf(primaryKey);
        }
    }

    /** It is filled in once with a sample, so that its mistakes show when the file is read. */
    TableTemplate(TableParser parser, Section settings, PolicyConfig policy, TableName sampleName, String location) {
        this.parser = parser;
        this.settings = settings;
        this.sample = parser.declared(sampleName, location, settings, policy);
    }

    /** Whether the protocol allows a table of that name. */
    public static boolean allowsName(String name) {
        return SharesParser.isAllowed(name) && !name.contains(".");
    }

    /** Fails with {@code INVALID_CONFIGURATION} if the settings do not suit that table, or its name is not allowed. */
    public TableConfig fill(Found table) {
        if (!allowsName(table.name())) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "The name of a shared table has at most 255 characters, and no space, dot, slash or control"
                            + " character. List it under 'tables', with another name and its location.");
        }
        return parser.found(
                new TableName(sample.name().share(), sample.name().schema(), table.name()),
                table,
                settings,
                sample.policy());
    }

    /** The table's name, as its entry spells it. */
    public String name() {
        return sample.name().table();
    }

    public TableName fullName() {
        return sample.name();
    }

    public boolean isPublished() {
        return sample.publish().isPresent();
    }

    TableConfig sample() {
        return sample;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableTemplate template && meaning().equals(template.meaning());
    }

    @Override
    public int hashCode() {
        return meaning().hashCode();
    }

    /** The sample does not tell keys that are left out, which the catalog may give, from an empty list of them. */
    private List<Object> meaning() {
        Setting publish = settings.get("publish");
        Setting rows = publish.isMapping() ? publish.anyKeys().get("rows") : publish;
        return List.of(
                sample,
                settings.get("keys").hasValue(),
                rows.isMapping() && rows.anyKeys().get("keys").hasValue());
    }

    @Override
    public String toString() {
        return sample.toString();
    }
}

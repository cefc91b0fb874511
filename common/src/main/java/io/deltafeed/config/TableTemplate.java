package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.policy.PolicyConfig;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of a table whose name, place or keys are known only once it has been found. Thread-safe. */
public final class TableTemplate {
    private final TableParser parser;
    private final Section settings;
    private final PolicyConfig policy;
    private final TableName fullName;
    private final List<Restriction> restrictions;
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
        this.policy = policy;
        this.fullName = sampleName;
        this.restrictions = List.of();
        this.sample = parser.declared(sampleName, location, settings, policy);
    }

    private TableTemplate(TableTemplate base, String name, List<Restriction> added) {
        this.parser = base.parser;
        this.settings = base.settings;
        this.policy = base.policy;
        this.fullName = new TableName(base.fullName.share(), base.fullName.schema(), name);
        this.sample = Restriction.applyAll(added, base.sample);
        this.restrictions = sample.equals(base.sample)
                ? base.restrictions
                : Stream.concat(base.restrictions.stream(), added.stream()).toList();
    }

    /** These settings for the table of that name, under the limits of a rejected file. */
    TableTemplate restricted(String name, List<Restriction> added) {
        return new TableTemplate(this, name, added);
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
        TableName name = new TableName(fullName.share(), fullName.schema(), table.name());
        return Restriction.applyAll(restrictions, parser.found(name, table, settings, policy));
    }

    /** The table's name, as its entry spells it. */
    public String name() {
        return fullName.table();
    }

    public TableName fullName() {
        return fullName;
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
                fullName,
                sample,
                settings.get("keys").hasValue(),
                rows.isMapping() && rows.anyKeys().get("keys").hasValue());
    }

    @Override
    public String toString() {
        return sample.toString();
    }
}

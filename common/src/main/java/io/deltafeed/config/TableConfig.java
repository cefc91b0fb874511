package io.deltafeed.config;

import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.lines.ShareTerms;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One table as one share offers it.
 *
 * @param location a URI, an absolute path or a {@link CatalogName}, not yet checked: a bad one fails this table alone
 * @param startVersion nothing earlier is served or published
 * @param served false if it is only published, and unknown over HTTP
 * @param keys the columns that identify a row, for every output of rows
 */
public record TableConfig(
        TableName name,
        Optional<String> id,
        String location,
        List<String> auxiliaryLocations,
        boolean historyShared,
        long startVersion,
        Set<AccessMode> accessModes,
        Optional<PublishConfig> publish,
        boolean served,
        List<String> keys,
        PolicyConfig policy)
        implements ShareTerms {

    public TableConfig {
        auxiliaryLocations = List.copyOf(auxiliaryLocations);
        accessModes = Set.copyOf(accessModes);
        keys = List.copyOf(keys);
    }

    /** Whether it is read from someone else's share, and so has only rows to give. */
    public boolean isFromShare() {
        return CatalogName.isOf(CatalogName.Kind.SHARE, location);
    }

    /** A copy that gives out no version with any of these columns. */
    public TableConfig heldBackBy(List<String> columns) {
        return new TableConfig(
                name,
                id,
                location,
                auxiliaryLocations,
                historyShared,
                startVersion,
                accessModes,
                publish,
                served,
                keys,
                policy.withHeldBackBy(columns));
    }

    @Override
    public List<String> protocolAccessModes() {
        return accessModes.stream()
                .filter(mode -> mode != AccessMode.ROWS)
                .sorted()
                .map(mode -> mode.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /**
     * For its rows outside Kafka: plain JSON under its policy. The keys are the table's, or else those of its topic. The
     * feed is that of its topic, or the files if a key is the row id.
     */
    public RowOptions rowOptions() {
        Optional<RowsConfig> rows = publish.flatMap(PublishConfig::rows);
        List<String> keyedBy =
                !keys.isEmpty() ? keys : rows.map(RowsConfig::keys).orElse(List.of());
        Feed feed = publish.map(PublishConfig::feed)
                .orElse(keyedBy.stream().anyMatch(RowIds::isNamed) ? Feed.FILES : Feed.CHANGES);
        return RowOptions.of(name)
                .withFeed(feed)
                .withKeys(keyedBy)
                .withPolicy(policy)
                .withDuplicateKeys(rows.map(RowsConfig::duplicateKeys).orElse(DuplicateKeys.STOP))
                .withUnchanged(rows.map(RowsConfig::unchanged).orElse(UnchangedRows.AUTO));
    }

    public enum AccessMode {
        /** A signed URL for each file. */
        URL,
        /** Temporary credentials for the table's folder. */
        DIR,
        /** Changed rows, to which a policy can be applied. */
        ROWS
    }
}

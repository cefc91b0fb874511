package io.deltafeed.publisher.table;

import io.deltafeed.actions.TableState;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.LineFormat;
import io.deltafeed.lines.FileIdScheme;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.storage.Stores;
import java.util.List;
import java.util.SortedSet;

/** A table that has {@code publish}, with its log. */
public record PublishedTable(TableConfig config, DeltaTable deltaLog) {
    /** Those of a configuration, in its order. */
    public static List<PublishedTable> allOf(Config config, Stores stores, DeltaTables logs) {
        return config.tables().stream()
                .filter(table -> table.publish().isPresent())
                .map(table -> new PublishedTable(table, logs.open(table.files(stores))))
                .toList();
    }

    /** The key of its lines and its checkpoint. */
    public String name() {
        return config.name().toString();
    }

    public PublishConfig publish() {
        return config.publish().orElseThrow();
    }

    /** Only of a table that has them. */
    public RowsConfig rows() {
        return publish().rows().orElseThrow();
    }

    public RowOptions rowOptions() {
        return RowOptions.of(config.name()).withFeed(publish().feed()).with(rows());
    }

    /** The lines of {@code /changes} with both kinds of history included. */
    public LineSelection selection() {
        return new LineSelection(publish().feed(), publish().format(), true, true);
    }

    public LineEncoder newEncoder() {
        LineFormat format = publish().format();
        return publish().urls() == PublishConfig.Urls.SIGNED
                ? LineEncoder.signing(config, deltaLog.files(), format, FileIdScheme.of(format))
                : LineEncoder.locating(config, deltaLog.files(), format);
    }

    /** Refuses a version whose lines would mislead a consumer. */
    public void requirePublishable(long version, TableState state) {
        SortedSet<String> needed = ReaderFeatures.neededAt(version, state);
        selection()
                .requireFeedOn(
                        version,
                        state,
                        "Turn it on with ALTER TABLE ... SET TBLPROPERTIES (delta.enableChangeDataFeed = true).");
        if (!needed.isEmpty() && publish().format() == LineFormat.PARQUET) {
            throw ErrorCode.FORMAT_CANNOT_CARRY.error("Version " + version + " uses " + String.join(", ", needed)
                    + ", which parquet format cannot carry.");
        }
    }
}

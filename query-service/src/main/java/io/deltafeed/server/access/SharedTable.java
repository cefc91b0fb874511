package io.deltafeed.server.access;

import io.deltafeed.actions.TableState;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.policy.Policy;
import java.util.Optional;

/** A table under one share's limits. They are kept here, not with the log, which other shares may offer too. */
public record SharedTable(TableConfig config, DeltaTable log) {
    public TableName name() {
        return config.name();
    }

    /** Refuses a table without {@code historyShared}. */
    public SharedHistory history() {
        return SharedHistory.of(config, log);
    }

    public long latestVersion() {
        return new VersionFinder(log, config.startVersion()).latestVersion();
    }

    /** The latest version if no moment is given, which needs no shared history. */
    public long versionAt(Optional<Bound> moment) {
        return moment.isPresent() ? history().versions().snapshotVersion(moment.get()) : latestVersion();
    }

    /** Where its files lie. Empty while its catalog has not said so. */
    public Optional<String> directory() {
        try {
            return Optional.of(
                    CatalogName.isMeantBy(config.location())
                            ? log.files().uri(log.files().root())
                            : config.location());
        } catch (DeltafeedException unlocated) {
            return Optional.empty();
        }
    }

    public void requireUrls() {
        if (!config.accessModes().contains(AccessMode.URL)) {
            throw ErrorCode.INVALID_REQUEST.error(
                    config.accessModes().contains(AccessMode.DIR)
                            ? "Its files are not shared by URL. Ask for temporary-table-credentials and read its directory."
                            : "Its files are not shared: it is given out only as rows. Ask for its /rows.");
        }
    }

    public void requireRows() {
        if (!config.accessModes().contains(AccessMode.ROWS)) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "Its rows are not shared. The provider can add 'rows' to its accessModes.");
        }
    }

    /** A table that is not served still has its files fetched here, if its lines have signed URLs. */
    public void requireSignedFiles() {
        if (config.publish().filter(PublishConfig::lines).isEmpty()) {
            requireUrls();
        }
    }

    /** With only the columns that its policy shows. */
    public TableState shownStateAt(long version) {
        TableState state = log.stateAt(version);
        return new TableState(state.protocol(), new Policy(config.policy()).shown(version, state.metadata(), log));
    }

    /** What a token for this table is bound to: it is void once the table is moved or less of it is shared. */
    public String tokenScope() {
        return String.join(
                        "\n",
                        name().toString(),
                        config.location(),
                        Boolean.toString(config.historyShared()),
                        Long.toString(config.startVersion()))
                + config.policy().where().map(where -> "\n" + where).orElse("");
    }
}

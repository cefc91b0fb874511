package io.deltafeed.setup;

import io.deltafeed.actions.AddFile;
import io.deltafeed.catalog.Inventory;
import io.deltafeed.config.CatalogName;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.DeltaTable;
import java.util.Optional;
import java.util.function.Consumer;

/** Tries what is particular to a table from a share: its token's end, its history, and a download from its storage. */
final class ShareCheck {
    private ShareCheck() {}

    /** Present if the table is shared without its history. */
    static Optional<DeltafeedException> whyNoChanges(DeltaTable table, long latestVersion) {
        try {
            table.commit(latestVersion).fileCount(Feed.FILES);
            return Optional.empty();
        } catch (DeltafeedException e) {
            if (e.code() != ErrorCode.HISTORY_LOST) {
                throw e;
            }
            return Optional.of(e);
        }
    }

    /** Gives one warning for each profile file whose token is near its end. */
    static void tryProfiles(Inventory inventory, Consumer<Finding> report) {
        inventory.config().tables().stream()
                .filter(TableConfig::isFromShare)
                .map(table -> CatalogName.ofTable(table.location()).profileFile())
                .distinct()
                .forEach(file -> {
                    try {
                        inventory
                                .sources()
                                .shareOf(file)
                                .expiryWarning()
                                .ifPresent(warning -> report.accept(Finding.warn("profile", warning)));
                    } catch (DeltafeedException unreadable) {
                        // Each of its tables reports that.
                    }
                });
    }

    static void tryTable(TableConfig config, DeltaTable table, long version, Consumer<Finding> report) {
        boolean needsChanges = config.publish()
                .filter(publish -> publish.recover() != PublishConfig.Recover.SNAPSHOT)
                .isPresent();
        whyNoChanges(table, version)
                .map(refusal -> needsChanges
                        ? Finding.fail(config.name(), refusal)
                        : Finding.warn(config.name(), refusal.getMessage()))
                .ifPresent(report);
        AddFile file = table.snapshot(version).files().first();
        if (file == null) {
            report.accept(Finding.ok(config.name(), "no data file yet, so no download was tried"));
        } else if (table.dataFiles()
                .stat(table.dataFiles().resolve(file.path()))
                .isPresent()) {
            report.accept(Finding.ok(config.name(), "a file of the share can be downloaded"));
        } else {
            throw ErrorCode.FILE_MISSING.error(
                    "A file of its latest version is not in the share's storage. Ask the share's provider.");
        }
    }
}

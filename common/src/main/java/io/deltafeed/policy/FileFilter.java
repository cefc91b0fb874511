package io.deltafeed.policy;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which files of a table may be named in lines. Only a {@code where} on partition columns can tell. Thread-safe. */
public final class FileFilter {
    private record Bound(Metadata metadata, RowFilter filter) {}

    private final DeltaTable table;
    private final boolean hidesColumns;
    private final boolean hasWhere;
    private final boolean mayBeHeldBack;
    private final Policy policy;
    private volatile @Nullable Bound last;

    public FileFilter(PolicyConfig config, DeltaTable table) {
        this.hidesColumns = config.hidesColumns();
        this.table = table;
        this.hasWhere = config.where().isPresent();
        this.mayBeHeldBack = !config.heldBackBy().isEmpty();
        this.policy = new Policy(config);
    }

    /** For the live files of a version. Fails unless each of them is kept or dropped whole. */
    public Predicate<FileAction> at(long version, Metadata metadata) {
        if (hidesColumns) {
            throw ErrorCode.POLICY_MISMATCH.error("Its policy hides columns, so its files are not given out.");
        } else if (!hasWhere && !mayBeHeldBack) {
            return file -> true;
        } else if (hasWhere && !metadata.hasSchema()) {
            return file -> {
                throw inexact(version, "has files but no schema");
            };
        }
        Bound bound = last;
        if (bound == null || !bound.metadata().equals(metadata)) {
            Struct schema = metadata.schema();
            policy.requireNotHeldBack(version, schema);
            RowFilter filter = policy.filter(version, schema, policy.latestSchemaOf(table));
            filter.dataColumn().ifPresent(column -> {
                throw inexact(version, "is not partitioned by '" + column + "'");
            });
            bound = new Bound(metadata, filter);
            last = bound;
        }
        return bound.filter()::mayKeepRowsOf;
    }

    /** For the files of a commit. Those that it removes have the partition values of the version before. */
    public Predicate<FileAction> of(Commit commit, Metadata metadata) {
        Predicate<FileAction> now = at(commit.version(), metadata);
        if (!hasWhere
                || commit.metadata() == null
                || commit.version() == 0
                || commit.files(Feed.FILES).filter(RemoveFile.class::isInstance).first() == null) {
            return now;
        }
        Predicate<FileAction> before =
                at(commit.version() - 1, table.stateAt(commit.version() - 1).metadata());
        return file -> (file instanceof RemoveFile ? before : now).test(file);
    }

    /** Fails as {@link #of} would, so that a response can be refused before it begins. */
    public void verify(Commit commit, Metadata metadata) {
        var unused = of(commit, metadata);
    }

    /** How many of a commit's files it keeps. */
    public long count(Commit commit, Feed feed, Metadata metadata) {
        if (!hasWhere) {
            return commit.fileCount(feed);
        }
        long[] kept = {0};
        Predicate<FileAction> isKept = of(commit, metadata);
        commit.files(feed).filter(isKept).forEach(file -> kept[0]++);
        return kept[0];
    }

    private static DeltafeedException inexact(long version, String cause) {
        return ErrorCode.POLICY_MISMATCH.error("Version " + version + " " + cause
                + ", so its files may hold rows that the policy's 'where' keeps back."
                + " Such a table can only be given out as rows: remove 'lines: true', and url from 'accessModes'.");
    }
}

package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PublishedTable;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** For a table without keys: compares how often the events leave each row with how often the table has it. */
final class SumJudge implements Judge {
    private final PublishedTable table;
    private final RowsCut cut;
    private final Differences found;
    private final boolean hasLostEvents;

    /** How many more rows the rejects can account for. They do not say which, since they hold no values. */
    private long rejectedPuts;

    private long rejectedDeletes;

    /** How many rows the rejects since the rows' start have kept out of the topic, less those that they have kept in. */
    private long rejectsBalance;

    private long unsendableMissing;
    private long unsendableExtra;

    // Of the present row.
    private long surplus;
    private @Nullable Entry any;

    /**
     * @param hasLostEvents whether retention has removed a part of the rows topic
     * @param hasLostRejects whether it has removed a part of the rejects topic
     */
    SumJudge(PublishedTable table, RowsCut cut, Differences found, boolean hasLostEvents, boolean hasLostRejects) {
        this.table = table;
        this.cut = cut;
        this.found = found;
        this.hasLostEvents = hasLostEvents;
        this.rejectedPuts = hasLostRejects ? Integer.MAX_VALUE : 0;
    }

    @Override
    public void add(Entry entry) {
        any = entry;
        if (entry.kind() == Entry.Kind.ROW) {
            found.countCompared(1);
            surplus--;
        } else if (!cut.isInsideAVersion() || entry.version() != cut.lastVersion()) {
            surplus += switch (entry.kind()) {
                case PUT, FOREIGN -> 1;
                case DELETE -> -1;
                default -> 0;
            };
        }
    }

    @Override
    public void endKey(ByteBuffer key) {
        Entry row = requireNonNull(any);
        switch (row.kind()) {
            case REJECTED_IN_SNAPSHOT, REJECTED_PUT -> {
                rejectedPuts++;
                rejectsBalance += isSinceStart(row) ? 1 : 0;
            }
            case REJECTED_DELETE -> {
                rejectedDeletes++;
                rejectsBalance -= isSinceStart(row) ? 1 : 0;
            }
            default -> count(row);
        }
        surplus = 0;
    }

    @Override
    public void conclude() {
        long missing = Math.min(unsendableMissing, rejectedPuts);
        long extra = Math.min(unsendableExtra, rejectedDeletes);
        found.excuse(Differences.Kind.MISSING, missing);
        found.excuse(Differences.Kind.EXTRA, extra);
        // What is left of the balance are rows that fit now, because the limit has been raised.
        found.excuse(
                Differences.Kind.MISSING,
                Math.max(0, Math.min(rejectsBalance - missing + extra, found.count(Differences.Kind.MISSING))));
        if (found.isWrong() && hasLostEvents) {
            throw ErrorCode.TOPIC_UNUSABLE.error(
                    "Retention has removed the topic's oldest events. Without keys, the rest cannot add up to the table.");
        } else if (found.isWrong()) {
            found.conclude(Verdict.DIFFERENT, Judge.inNewTopic(table));
        }
    }

    private void count(Entry row) {
        long missing = Math.max(0, -surplus);
        long extra = Math.max(0, surplus);
        unsendableMissing += row.isUnsendable() ? missing : 0;
        unsendableExtra += row.isUnsendable() ? extra : 0;
        found.add(Differences.Kind.MISSING, missing, () -> null, row.text(), null);
        found.add(Differences.Kind.EXTRA, extra, () -> null, null, row.text());
    }

    private boolean isSinceStart(Entry reject) {
        Origin origin = cut.origin();
        boolean isOfSnapshot = reject.kind() == Entry.Kind.REJECTED_IN_SNAPSHOT;
        return reject.version() > origin.start()
                || (reject.version() == origin.start() && isOfSnapshot == (origin.snapshot() != null));
    }
}

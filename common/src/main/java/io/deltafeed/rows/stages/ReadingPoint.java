package io.deltafeed.rows.stages;

import io.deltafeed.core.Sequence;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;

/**
 * How far the reading of files has got, so that it can go on after a shortage of memory.
 *
 * @param start where the stream was opened
 * @param received inside a paired version this counts files, not keys
 * @param reread how far the files before {@code start} have been read again, which a check of the version's keys needs
 */
record ReadingPoint(StreamPosition start, StreamPosition received, RowPosition reread) {

    static ReadingPoint at(StreamPosition start) {
        return new ReadingPoint(start, start, RowPosition.START);
    }

    ReadingPoint withReceived(StreamPosition reached) {
        return new ReadingPoint(start, reached, reread);
    }

    ReadingPoint withReread(RowPosition reached) {
        return new ReadingPoint(start, received, reached);
    }

    /** The splits of a version that are still to be read. Those that were sent come last, so that resuming is quick. */
    Sequence<Split> splitsLeftIn(PlannedVersion version) {
        VersionPlan plan = version.plan();
        RowPosition next = inFiles(received, plan);
        RowPosition sent = inFiles(start, plan);
        Sequence<Split> unsent = plan.splitsFrom(next.group(), next.offset());
        return !version.checksKeys() || sent.equals(RowPosition.START)
                ? unsent
                : unsent.then(() -> plan.splitsFrom(reread.group(), reread.offset())
                        .takeWhile(split -> split.index() <= sent.group())
                        .map(Split::asSent));
    }

    /** A position among keys says nothing of files, so all of them are read again. */
    private static RowPosition inFiles(StreamPosition position, VersionPlan plan) {
        RowPosition inVersion = position.inVersion();
        return plan.version() == position.nextVersion() && inVersion != null && !inVersion.byKey()
                ? inVersion
                : RowPosition.START;
    }
}

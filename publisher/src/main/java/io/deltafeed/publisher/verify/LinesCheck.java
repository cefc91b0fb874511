package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.Metadata;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.FileTimes;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.TableVersion;
import io.deltafeed.log.VersionWalk;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.NumberHeader;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.verify.LineEntry.Place;
import io.deltafeed.rows.pairing.ExternalSort;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a lines topic, against the lines of {@code /changes}. It compares from where the lines last started, since
 * a move repeats or skips lines on purpose, and up to the checkpoint's very line.
 */
final class LinesCheck {
    private final Cluster cluster;
    private final PublishedTable table;
    private final Positions positions;
    private final VerifyOptions options;
    private final Checkpoint first;
    private final Place start;
    private final byte[] key;
    private final long earliest;

    /** The table's first record that the topic still has, and the one with which its lines last started. */
    private @Nullable LineEntry oldest;

    private @Nullable ConsumerRecord<?, ?> opening;

    /** The table's records in other partitions than its own. */
    private long strays;

    private long newestStrayMillis;

    LinesCheck(Cluster cluster, PublishedTable table, Positions positions, VerifyOptions options) {
        this.cluster = cluster;
        this.table = table;
        this.positions = positions;
        this.options = options;
        this.first = positions.checkpoint();
        this.start = new Place(first.lines().start(), 0);
        this.key = table.name().getBytes(UTF_8);
        this.earliest = table.deltaLog().earliestVersion();
    }

    Differences run() {
        TopicPass pass = new TopicPass(cluster, requireTopic(), options.listener());
        try (ExternalSort sort = Sorts.open(table)) {
            pass.toStableEnd().forEach(records -> records.forEach(record -> add(record, null, sort)));
            Checkpoint checkpoint = positions.checkpoint();
            Place end = endOf(checkpoint);
            pass.toLogEnd().forEach(records -> records.forEach(record -> add(record, end, sort)));
            if (!positions.checkpoint().lines().equals(first.lines())) {
                throw new Unsettled("The lines were moved while the topic was being read.");
            }

            Differences found = new Differences(checkpoint.completeVersion(), options.examples());
            long retainedOffset = pass.startOf(first.target().partition());
            Place from = firstComparable(end, retainedOffset > 0, found);
            addTable(from, end, sort);
            checkpoint.anchor().requireIn(table.deltaLog());

            LineJudge judge = new LineJudge(found, openingOffset(end), start, from);
            Sorts.read(
                    sort,
                    options.listener(),
                    (place, value, isLast) -> judge.add(LineEntry.unpack(place, value), isLast));
            if (!isMoved() || (opening != null && newestStrayMillis >= opening.timestamp())) {
                found.add(Differences.Kind.EXTRA, strays, () -> "in another partition", null, null);
            }
            if (found.isWrong() && oldest != null && oldest.offset() < retainedOffset) {
                throw new Unsettled("Retention removed lines while the topic was being read.");
            } else if (found.isWrong()) {
                found.conclude(Verdict.DIFFERENT, repair(judge.firstWrongVersion(), checkpoint));
            }
            return found;
        }
    }

    private TopicInfo requireTopic() {
        PositionGuard guard = PositionGuard.ofLines(table);
        guard.checkSettings(first, positions.checkpointTopic().partitions());
        first.anchor().requireIn(table.deltaLog());
        boolean hasBegun = start.isBefore(endOf(first));
        if (first.linesOffSince() != null
                || (!hasBegun && start.version() <= table.deltaLog().latestVersion())) {
            throw isMoved()
                    ? new Unsettled("The lines have been moved, and have not started again yet.")
                    : Positions.notPublished();
        }
        return guard.checkTopic(
                first.target(), cluster.topics().describe(first.target().topic()));
    }

    /** @param end the checkpoint's place, if the record may have come after that */
    private void add(ConsumerRecord<byte[], byte[]> record, @Nullable Place end, ExternalSort sort) {
        Place place = new Place(NumberHeader.VERSION.in(record), NumberHeader.INDEX.in(record));
        if (!Arrays.equals(record.key(), key) || (end != null && !place.isBefore(end))) {
            return;
        } else if (record.partition() != first.target().partition()) {
            strays++;
            newestStrayMillis = Math.max(newestStrayMillis, record.timestamp());
            return;
        }
        LineEntry line = entryOf(place, record.offset(), record.value());
        oldest = oldest == null && place.version() >= 0 && place.index() >= 0 ? line : oldest;
        opening = place.equals(start) ? record : opening;
        line.addTo(sort);
    }

    /** The records before it were published before the last move. */
    private long openingOffset(Place end) {
        if (isMoved() && !start.isBefore(end)) {
            return Long.MAX_VALUE;
        }
        return isMoved() && opening != null ? opening.offset() : 0;
    }

    /** The first line that both the topic and the log still have. */
    private Place firstComparable(Place end, boolean hasLostRecords, Differences found) {
        Place from = start;
        if (hasLostRecords && opening == null && start.isBefore(end)) {
            from = oldest == null ? end : oldest.place();
            from = from.isBefore(start) ? start : from;
            found.note("Retention has removed the records before " + from + ".");
        } else if (isMoved()) {
            found.note("The lines were moved to version " + start.version()
                    + ", and the records before that move were not compared.");
        }

        if (from.version() < earliest && from.isBefore(end)) {
            found.conclude(
                    Verdict.UNKNOWN,
                    "The table's log no longer has the versions before " + earliest
                            + ", so their lines could not be compared.");
            return new Place(earliest, 0);
        }
        return from;
    }

    private void addTable(Place from, Place end, ExternalSort sort) {
        if (!from.isBefore(end)) {
            return;
        }
        DeltaTable log = table.deltaLog();
        long lastVersion = end.index() == 0 ? end.version() - 1 : end.version();
        FileFilter allowed = table.newFileFilter();
        LineEncoder encoder = LineEncoder.locating(
                table.config(), log.files(), table.publish().format());
        new VersionWalk(table.versionCheck(), log.commits(from.version(), lastVersion), null).forEach(version -> {
            options.listener()
                    .progress(
                            version.number() - from.version(),
                            lastVersion + 1 - from.version(),
                            "versions of the table");
            long[] index = {0};
            linesOf(version, allowed).forEach(line -> {
                Place place = new Place(version.number(), index[0]++);
                if (!place.isBefore(from) && place.isBefore(end)) {
                    entryOf(place, LineEntry.OF_TABLE, encoder.encode(line)).addTo(sort);
                }
            });
        });
    }

    /** It does not call the publisher's own code for this, so that a mistake there shows as a difference. */
    private Sequence<Line> linesOf(TableVersion version, FileFilter allowed) {
        LineSelection selection = table.selection();
        Commit commit = version.commit();
        Metadata metadata = version.state().metadata();
        SnapshotPin pin = first.lines().snapshot();
        if (version.number() != start.version()) {
            return selection.files(commit, metadata, allowed).after(selection.stateChanges(commit));
        }
        Sequence<Line> files = pin == null
                ? selection.files(commit, metadata, allowed)
                : table.deltaLog()
                        .snapshot(pin)
                        .files()
                        .filter(allowed.at(version.number(), metadata))
                        .map(file -> new Line.SnapshotLine(file, version.number(), commit.timestampMillis(), metadata));
        return files.after(selection.head(version.number(), version.state()));
    }

    private String repair(long wrongVersion, Checkpoint checkpoint) {
        long version = Math.max(wrongVersion, start.version());
        String to = version > checkpoint.completeVersion()
                ? "current"
                : version == start.version() && first.lines().snapshot() != null ? "snapshot" : Long.toString(version);
        return "To publish the lines anew, run: " + Remedy.move(table.name(), to + " --only lines");
    }

    /** A commit's time depends on the files of the commits before it, so cleaning those away can move it a little. */
    private LineEntry entryOf(Place place, long offset, byte @Nullable [] line) {
        boolean hasFixedTime = earliest == 0 || place.version() >= earliest + FileTimes.LOOK_BACK_VERSIONS;
        return LineEntry.of(place, offset, line, hasFixedTime, options.examples() > 0);
    }

    private boolean isMoved() {
        return first.lines().epoch() > 0;
    }

    /** The place of the first line that is not published. */
    private static Place endOf(Checkpoint checkpoint) {
        return new Place(checkpoint.nextVersion(), requireNonNullElse(checkpoint.position(), 0L));
    }
}

package io.deltafeed.publisher.verify;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.Sequence;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.verify.Entry.Kind;
import io.deltafeed.publisher.verify.Entry.Packed;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowEvent;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.pairing.ExternalSort;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a rows topic and of its table.
 *
 * <pre>
 * the topic, to its end --> the cursor --> the records that came meanwhile --> the rejects --> the snapshot --> a sort
 * </pre>
 *
 * The version is chosen after the long reading. So all records until then belong to it, and whatever compaction removed
 * during that reading was replaced by a record that counts too. Only the short second stretch has later records, which
 * their versions tell apart.
 */
final class RowsCheck {
    private record Row(RowEvent event, boolean isLossy) {
        static Row of(EventBatch batch, int index) {
            RowPointer pointer = batch.pointerTo(index, true);
            return new Row(batch.event(index), pointer != null && pointer.loss() != null);
        }
    }

    private final Cluster cluster;
    private final PublishedTable table;
    private final Positions positions;
    private final VerifyOptions options;
    private final RowsCut first;
    private final TopicInfo topic;
    private final Entries entries;

    RowsCheck(Cluster cluster, PublishedTable table, Positions positions, VerifyOptions options) {
        this.cluster = cluster;
        this.table = table;
        this.positions = positions;
        this.options = options;
        this.first = RowsCut.now(table, positions);
        this.topic = PositionGuard.ofRows(table, first.cursor())
                .checkTopic(
                        first.target(), cluster.topics().describe(first.target().topic()));
        first.cursor().anchor().requireIn(table.deltaLog());
        this.entries = new Entries(table, topic, first.lastVersion(), options.examples() > 0);
    }

    Differences run() {
        try (ExternalSort sort = Sorts.open(table)) {
            TopicPass pass = new TopicPass(cluster, topic, options.listener());
            addRecords(pass.toStableEnd(), version -> false, sort);
            // Catching up keeps the stretch after the cursor short.
            addRecords(pass.toStableEnd(), version -> false, sort);
            RowsCut cut = RowsCut.now(table, positions);
            addRecords(pass.toLogEnd(), version -> version < 0 || version > cut.version(), sort);
            boolean hasGrown = pass.hasGrown();
            RowsCut.now(table, positions).requireSameRunAs(first);
            if (!Entries.rowTypeOf(table, cut.lastVersion()).equals(entries.rowType())) {
                throw new Unsettled("The table's schema changed while the topic was being read.");
            }

            boolean hasKeys = !table.rows().keys().isEmpty();
            boolean hasLostEvents =
                    pass.startOf(Topics.partitionOf(table.name(), cut.target().partitions())) > 0;
            boolean hasLostRejects = addRejects(hasKeys ? cut.lastVersion() : cut.version(), sort);
            addSnapshot(cut.version(), Kind.ROW, sort);
            if (hasKeys && cut.isInsideAVersion()) {
                addSnapshot(cut.lastVersion(), Kind.NEXT_ROW, sort);
            }
            cut.cursor().anchor().requireIn(table.deltaLog());

            Differences found = new Differences(cut.version(), options.examples());
            judge(
                    sort,
                    hasKeys
                            ? new KeyJudge(table, cut, entries, found, hasLostRejects)
                            : new SumJudge(table, cut, found, hasLostEvents, hasLostRejects));
            // A tombstone may have expired before it was reached, or a record been replaced by one beyond the last
            // read.
            if (topic.isCompacted() && found.isWrong() && (hasGrown || found.count(Differences.Kind.EXTRA) > 0)) {
                found.needConfirming();
            }
            noteCauses(cut, found);
            return found;
        }
    }

    private void addRecords(
            Sequence<List<ConsumerRecord<byte[], byte[]>>> records, LongPredicate isLater, ExternalSort sort) {
        add(records, ConsumerRecord::serializedValueSize, record -> entries.ofRecord(record, isLater), sort);
    }

    /** Returns whether retention has removed some of them. */
    private boolean addRejects(long lastVersion, ExternalSort sort) {
        TopicInfo rejects =
                table.rows().rejectsTopic().flatMap(cluster.topics()::describe).orElse(null);
        if (rejects == null) {
            return false;
        }
        TopicPass pass = new TopicPass(cluster, rejects, options.listener());
        add(
                pass.toLogEnd(),
                ConsumerRecord::serializedValueSize,
                record -> entries.ofReject(record, lastVersion),
                sort);
        return pass.startOf(Topics.partitionOf(table.name(), rejects.partitions())) > 0;
    }

    private void addSnapshot(long version, Kind kind, ExternalSort sort) {
        if (version < 0) {
            return;
        }
        DeltaTable log = table.deltaLog();
        RowStream stream =
                RowStream.open(log, entries.snapshotOptions(), StreamPosition.snapshotOf(log, version), version);
        long[] read = {0};
        Sequence<List<Row>> batches = Sequence.<EventBatch>from(stream::take, stream::close)
                .map(batch -> {
                    // A batch that waited for its turn would hold up the stream, so its events are copied out.
                    try (batch) {
                        read[0] += batch.size();
                        double share = batch.size() == 0 ? 0 : batch.shareSentWith(batch.size());
                        if (share > 0) {
                            options.listener()
                                    .progress(
                                            read[0],
                                            Math.round(read[0] / Math.min(1, share)),
                                            "rows of version " + version);
                        }
                        return IntStream.range(0, batch.size())
                                .mapToObj(i -> Row.of(batch, i))
                                .toList();
                    }
                });
        add(batches, row -> row.event().value().length, row -> entries.ofRow(row.event(), row.isLossy(), kind), sort);
    }

    /** Decoding is most of the work, so it runs on all cores. */
    private <T> void add(
            Sequence<List<T>> batches,
            ToIntFunction<T> bytes,
            Function<T, @Nullable Packed> entryOf,
            ExternalSort sort) {
        table.deltaLog()
                .computeAhead(
                        batches,
                        batch -> Math.max(1, batch.stream().mapToInt(bytes).sum()),
                        batch -> batch.stream()
                                .map(entryOf)
                                .filter(Objects::nonNull)
                                .toList())
                .forEach(packed -> packed.forEach(entry -> entry.addTo(sort)));
    }

    private void judge(ExternalSort sort, Judge judge) {
        Sorts.read(sort, options.listener(), (key, value, isLastOfKey) -> {
            judge.add(Entry.unpack(value));
            if (isLastOfKey) {
                judge.endKey(key);
            }
        });
        judge.conclude();
    }

    private void noteCauses(RowsCut cut, Differences found) {
        if (found.count(Differences.Kind.REJECTED) > 0) {
            found.note("The table is not whole. Its rejected rows are listed in "
                    + table.rows().rejectsTopic().orElseThrow() + ".");
        }
        Coverage coverage = requireNonNullElse(cut.cursor().coverage(), Coverage.WHOLE);
        if (found.isWrong() && coverage != Coverage.WHOLE && coverage != Coverage.ROWS_REJECTED) {
            found.note(coverage.cause() + ".");
        }
        if (found.count(Differences.Kind.MISSING) > 0 && !table.rows().keys().isEmpty() && topic.expiresRecords()) {
            found.note("Retention deletes this topic's rows. Before you repair it, run: "
                    + Remedy.alterTopic(topic.name(), "cleanup.policy=compact"));
        }
    }
}

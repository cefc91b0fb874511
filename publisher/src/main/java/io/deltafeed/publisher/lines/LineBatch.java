package io.deltafeed.publisher.lines;

import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.rows.VersionProgress;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction writes: a table's next lines, and the checkpoint after them.
 *
 * @param table the key of every record
 * @param topic where the lines go; null if there are none
 * @param where the digest of the policy's condition, for a checkpoint inside a version
 * @param head where the table's log ended before the batch was read; null for a move
 */
public record LineBatch(
        String table,
        @Nullable TopicInfo topic,
        List<LineRecord> lines,
        Checkpoint checkpoint,
        @Nullable String where,
        @Nullable LogHead head) {
    static LineBatch withoutLines(String table, Checkpoint checkpoint) {
        return new LineBatch(table, null, List.of(), checkpoint, null, null);
    }

    /** Whether the table has had no recent commit, so that others may go first. */
    boolean isRoutine() {
        return head != null && !head.isRecentAt(System.currentTimeMillis());
    }

    LineBatch seenAt(LogHead end) {
        return new LineBatch(table, topic, lines, checkpoint, where, end);
    }

    /** The first lines, with the checkpoint after them. Only a batch without lines may be cut down to none. */
    LineBatch first(int count) {
        if (count == lines.size()) {
            return this;
        }
        LineRecord last = lines.get(count - 1);
        Checkpoint reached = last.last()
                ? checkpoint.advancedTo(last.anchor(), null)
                : checkpoint.advancedTo(last.anchor(), last.index() + 1).withWhere(where);
        return new LineBatch(table, topic, lines.subList(0, count), reached, where, head);
    }

    /** What is left after the first lines. */
    LineBatch after(int count) {
        return new LineBatch(table, topic, lines.subList(count, lines.size()), checkpoint, where, head);
    }

    /** Of its keys and values. */
    long bytes() {
        return lines.stream()
                .mapToLong(line -> table.length() + line.value().length)
                .sum();
    }

    /** Null unless it ends inside a version. */
    @Nullable
    VersionProgress progress() {
        LineRecord last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
        return last == null || last.last()
                ? null
                : new VersionProgress(
                        last.version(),
                        last.snapshot(),
                        Math.min(1, last.index() / (1.0 + last.files())),
                        OptionalDouble.empty());
    }
}

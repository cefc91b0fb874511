package io.deltafeed.rows;

import io.deltafeed.core.Sequence;
import io.deltafeed.rows.pairing.Image;
import io.deltafeed.rows.pairing.Pair;
import io.deltafeed.rows.pairing.Pairing;
import io.deltafeed.rows.pairing.Spill;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Events that each say all that a version did to a key, in the order of their keys.
 *
 * @param subject the table and version, for the log
 */
record RowsByKey(
        CommitParts files,
        BiFunction<Part, Long, Sequence<PartRows.Row>> reader,
        Envelope envelope,
        boolean dropCopies,
        Spill spill,
        String subject)
        implements VersionRows {

    private static final Logger LOG = LoggerFactory.getLogger(RowsByKey.class);
    /** Rows are usually at least that much larger in memory than in Parquet. */
    private static final int EXPANSION = 16;

    @Override
    public boolean isLongStep() {
        return files.bytes() > spill.memoryBytes() / EXPANSION;
    }

    @Override
    public Sequence<RowEvent> from(RowPosition position, BooleanSupplier abandoned) {
        Sequence<Image> images = files.parts()
                .flatMap(part -> reader.apply(part, 0L))
                .map(row -> {
                    if (abandoned.getAsBoolean()) {
                        throw new CancellationException();
                    }
                    return new Image(Objects.requireNonNull(row.key()), row.json(), row.type().isAfter);
                });
        boolean[] warned = {false};
        return Pairing.of(images, dropCopies, spill)
                .filter(pair -> pair.keyIndex() > position.group()
                        || (pair.keyIndex() == position.group() && pair.indexInKey() >= position.offset()))
                .map(pair -> {
                    if (!pair.isLastOfKey() && !warned[0]) {
                        warned[0] = true;
                        LOG.warn(
                                "{} changes several rows with one key, so they come as deletes and creates, and"
                                        + " compaction keeps one. Check that rows.keys identifies a row.",
                                subject);
                    }
                    return event(pair);
                });
    }

    private RowEvent event(Pair pair) {
        RowPosition next = pair.isLastOfKey()
                ? new RowPosition(true, pair.keyIndex() + 1, 0)
                : new RowPosition(true, pair.keyIndex(), pair.indexInKey() + 1);
        return new RowEvent(pair.key(), envelope.of(pair.before(), pair.after()), pair.after() == null, next);
    }
}

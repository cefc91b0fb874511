package io.deltafeed.rows;

import io.deltafeed.core.Sequence;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Events that need no pairing, in the order of their files. */
record RowsByFile(
        Supplier<Sequence<Part>> parts, BiFunction<Part, Long, Sequence<PartRows.Row>> reader, Envelope envelope)
        implements VersionRows {

    @Override
    public boolean isLongStep() {
        return false;
    }

    @Override
    public Sequence<RowEvent> from(RowPosition position, BooleanSupplier abandoned) {
        long[] nextPart = {position.group()};
        return parts.get().skip(position.group()).flatMap(part -> {
            long index = nextPart[0]++;
            return reader.apply(part, index == position.group() ? position.offset() : 0)
                    .map(row -> new RowEvent(
                            row.key(),
                            envelope.of(row),
                            row.key() != null && !row.type().isAfter,
                            new RowPosition(false, index, row.index() + 1)));
        });
    }
}

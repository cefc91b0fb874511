package io.deltafeed.rows.encode.json;

import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads keys of the {@code connect-json} format, each of which starts with its schema. */
final class ConnectKeys implements RowFormat.KeyReader {
    private final RowShape shape;
    private final Function<Struct, byte[]> startOf;
    private final byte[] currentStart;

    /** @param startOf gives the text before the payload in a key of those columns */
    ConnectKeys(RowShape shape, Function<Struct, byte[]> startOf) {
        this.shape = shape;
        this.startOf = startOf;
        this.currentStart = startOf.apply(shape.key());
    }

    @Override
    public boolean isCurrent(byte[] key) {
        return startsWith(key, currentStart);
    }

    @Override
    public byte @Nullable [] rowOf(byte[] key) {
        byte[] start = isCurrent(key)
                ? currentStart
                : startOf.apply(new Struct(PlainKeys.parse(key).path("payload").propertyNames().stream()
                        .flatMap(name -> Stream.ofNullable(shape.row().field(name)))
                        .toList()));
        return startsWith(key, start)
                ? PlainKeys.withoutTable(Arrays.copyOfRange(key, start.length, key.length - 1), shape)
                : null;
    }

    private static boolean startsWith(byte[] key, byte[] start) {
        return key.length > start.length && Arrays.equals(key, 0, start.length, start, 0, start.length);
    }
}

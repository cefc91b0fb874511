package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The values of one page that are not null, a batch at a time. */
interface ValueDecoder {
    /** Reserves memory only for values that cannot be a slice of the page. */
    void read(Values into, int at, int count, Memory memory) throws IOException;

    /** The most that {@link #read} reserves for one value. */
    default int longestCopyBytes() {
        return 0;
    }

    static ValueDecoder of(
            Encoding encoding,
            PrimitiveType type,
            ByteBuffer data,
            int entries,
            @Nullable Values dictionary,
            Memory memory)
            throws IOException {
        if (!data.hasRemaining()) {
            // A page of nulls needs no bytes, whatever its encoding.
            return new PlainDecoder(type, data);
        }
        return switch (encoding) {
            case PLAIN -> new PlainDecoder(type, data);
            case PLAIN_DICTIONARY, RLE_DICTIONARY -> lookingUp(dictionary, data);
            case RLE -> booleans(type, data);
            case BYTE_STREAM_SPLIT -> new PlainDecoder(type, PlainDecoder.joinStreams(type, data, memory));
            case DELTA_BINARY_PACKED -> DeltaDecoders.numbers(type, data, entries, memory);
            case DELTA_LENGTH_BYTE_ARRAY -> DeltaDecoders.slices(data, entries, memory);
            case DELTA_BYTE_ARRAY -> DeltaDecoders.prefixed(data, entries, memory);
            case BIT_PACKED -> throw new IOException("its values have an encoding that is only for levels");
        };
    }

    private static ValueDecoder lookingUp(@Nullable Values dictionary, ByteBuffer data) throws IOException {
        if (dictionary == null) {
            throw new IOException("a page needs a dictionary that is not there");
        }
        int bitWidth = data.get();
        LevelDecoder decoder = new HybridDecoder(data, bitWidth);
        return (into, at, count, memory) -> {
            int[] indexes = new int[count];
            decoder.read(indexes, 0, count);
            if (into.arrays.length == 0) {
                for (int i = 0; i < count; i++) {
                    into.numbers[at + i] = dictionary.numbers[indexes[i]];
                }
            } else {
                // All of a dictionary's values lie in its one page.
                Arrays.fill(into.arrays, at, at + count, dictionary.arrays[0]);
                for (int i = 0; i < count; i++) {
                    into.starts[at + i] = dictionary.starts[indexes[i]];
                    into.lengths[at + i] = dictionary.lengths[indexes[i]];
                }
            }
        };
    }

    private static ValueDecoder booleans(PrimitiveType type, ByteBuffer data) throws IOException {
        if (type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
            throw new IOException("its values have an encoding that is only for booleans");
        }
        LevelDecoder decoder = HybridDecoder.afterLength(data, 1);
        return (into, at, count, memory) -> {
            int[] bits = new int[count];
            decoder.read(bits, 0, count);
            for (int i = 0; i < count; i++) {
                into.numbers[at + i] = bits[i];
            }
        };
    }
}

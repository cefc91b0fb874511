package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.bitpacking.ByteBitPackingValuesReader;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** A decompressed data page of either version. Each entry has two levels, and may have a value. */
final class DataPage {
    private static final LevelDecoder ZEROS = (into, at, count) -> Arrays.fill(into, at, at + count, 0);

    private final Tally memory;
    private final int entries;
    private final int maxDefinition;
    private final LevelDecoder definitions;
    /** All at once, since they tell where rows end. Empty unless the column repeats. */
    private final int[] repetitions;

    private final ValueDecoder values;
    private int entriesRead;
    private int rowStartsLeft;

    DataPage(
            Node leaf,
            PageHeader header,
            ByteBuffer body,
            CompressionCodecName codec,
            @Nullable Values dictionary,
            Memory columnMemory)
            throws IOException {
        this.memory = new Tally(columnMemory);
        this.maxDefinition = leaf.definition();
        int size = header.getUncompressed_page_size();
        memory.reserve(Math.max(size, body.remaining()));
        LevelDecoder repetitionLevels;
        ByteBuffer data;
        Encoding encoding;
        if (header.isSetData_page_header()) {
            DataPageHeader v1 = header.getData_page_header();
            entries = v1.getNum_values();
            encoding = v1.getEncoding();
            data = Codecs.decompress(codec, body, size);
            repetitionLevels = levelsV1(leaf.repetition(), v1.getRepetition_level_encoding(), entries, data);
            definitions = levelsV1(leaf.definition(), v1.getDefinition_level_encoding(), entries, data);
        } else {
            DataPageHeaderV2 v2 = header.getData_page_header_v2();
            entries = v2.getNum_values();
            encoding = v2.getEncoding();
            repetitionLevels = levelsV2(leaf.repetition(), v2.getRepetition_levels_byte_length(), body);
            definitions = levelsV2(leaf.definition(), v2.getDefinition_levels_byte_length(), body);
            data = Codecs.decompress(
                    v2.isIs_compressed() ? codec : CompressionCodecName.UNCOMPRESSED, body, size - body.position());
        }
        repetitions = leaf.repetition() == 0 ? new int[0] : readAll(repetitionLevels, leaf.repetition());
        rowStartsLeft = leaf.repetition() == 0
                ? entries
                : (int) Arrays.stream(repetitions).filter(level -> level == 0).count();
        values = ValueDecoder.of(encoding, leaf.type().asPrimitiveType(), data, entries, dictionary, memory);
    }

    int entriesLeft() {
        return entries - entriesRead;
    }

    int rowStartsLeft() {
        return rowStartsLeft;
    }

    int longestCopyBytes() {
        return values.longestCopyBytes();
    }

    /** How many entries come before the start of one row more than that many. */
    int entriesOf(int rowStarts) {
        if (rowStarts >= rowStartsLeft) {
            return entriesLeft();
        } else if (repetitions.length == 0) {
            return rowStarts;
        }
        int entry = entriesRead;
        for (int left = rowStarts; repetitions[entry] != 0 || left-- > 0; ) {
            entry++;
        }
        return entry - entriesRead;
    }

    /** For a column that does not repeat: reads that many entries, but only if it is plain that each has a value. */
    boolean readIfAllDefined(int count, Values into, Memory batchMemory) throws IOException {
        if (maxDefinition > 0 && !definitions.skipRun(maxDefinition, count)) {
            return false;
        }
        values.read(into, 0, count, batchMemory);
        entriesRead += count;
        rowStartsLeft -= count;
        return true;
    }

    void read(
            int count, int at, Values into, int[] definitionsInto, int @Nullable [] repetitionsInto, Memory batchMemory)
            throws IOException {
        definitions.read(definitionsInto, at, count);
        requirePossible(definitionsInto, at, count, maxDefinition);
        int defined = 0;
        for (int i = at; i < at + count; i++) {
            defined += definitionsInto[i] == maxDefinition ? 1 : 0;
        }
        if (defined > 0) {
            values.read(into, at, defined, batchMemory);
        }
        // The values arrive without gaps. Moving the last one first overwrites none.
        for (int entry = at + count - 1, value = at + defined - 1; entry > value; entry--) {
            if (definitionsInto[entry] == maxDefinition) {
                into.move(value--, entry);
            }
        }
        if (repetitionsInto == null) {
            rowStartsLeft -= count;
        } else {
            System.arraycopy(repetitions, entriesRead, repetitionsInto, at, count);
            for (int i = at; i < at + count; i++) {
                rowStartsLeft -= repetitionsInto[i] == 0 ? 1 : 0;
            }
        }
        entriesRead += count;
    }

    /** Returns how many bytes that were. */
    long release() {
        return memory.releaseAll();
    }

    private int[] readAll(LevelDecoder levels, int maxLevel) throws IOException {
        memory.reserve((long) Integer.BYTES * entries);
        int[] all = new int[entries];
        levels.read(all, 0, entries);
        requirePossible(all, 0, entries, maxLevel);
        return all;
    }

    /** A level above the highest would read as a value that is not there, or hide an item of a list. */
    private static void requirePossible(int[] levels, int at, int count, int maxLevel) throws IOException {
        int highest = 0;
        for (int i = at; i < at + count; i++) {
            highest = Math.max(highest, levels[i]);
        }
        if (highest > maxLevel) {
            throw new IOException("a page has an impossible level");
        }
    }

    private static LevelDecoder levelsV1(int maxLevel, Encoding encoding, int entries, ByteBuffer data)
            throws IOException {
        if (maxLevel == 0) {
            return ZEROS;
        } else if (encoding == Encoding.RLE) {
            return HybridDecoder.afterLength(data, BytesUtils.getWidthFromMaxInt(maxLevel));
        } else if (encoding != Encoding.BIT_PACKED) {
            throw new IOException("its levels have an encoding that is only for values");
        }
        // parquet-java reads missing levels as zeros, which are nulls.
        if ((long) entries * BytesUtils.getWidthFromMaxInt(maxLevel) > (long) Byte.SIZE * data.remaining()) {
            throw new IOException("a page's levels run past the end of it");
        }
        var in = ByteBufferInputStream.wrap(data.slice());
        var packed = new ByteBitPackingValuesReader(maxLevel, Packer.BIG_ENDIAN);
        packed.initFromPage(entries, in);
        data.position(data.limit() - in.available());
        return (into, at, count) -> {
            for (int i = at; i < at + count; i++) {
                into[i] = packed.readInteger();
            }
        };
    }

    /** The levels are copied, so that the page does not keep its whole window in memory. */
    private static LevelDecoder levelsV2(int maxLevel, int length, ByteBuffer body) throws IOException {
        int start = body.position();
        PlainDecoder.take(body, length);
        return maxLevel == 0
                ? ZEROS
                : new HybridDecoder(
                        ByteBuffer.allocate(length).put(0, body, start, length),
                        BytesUtils.getWidthFromMaxInt(maxLevel));
    }
}

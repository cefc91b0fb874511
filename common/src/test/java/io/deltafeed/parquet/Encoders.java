package io.deltafeed.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bitpacking.ByteBitPackingValuesWriter;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter.DoubleByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter.FixedLenByteArrayByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter.FloatByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter.IntegerByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter.LongByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayWriter;
import org.apache.parquet.column.values.plain.BooleanPlainValuesWriter;
import org.apache.parquet.column.values.plain.FixedLenByteArrayPlainValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesWriter;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.xerial.snappy.Snappy;

/** Makes the bytes of levels and values with parquet-java's encoders, and compresses them. */
final class Encoders {
    private static final ByteBufferAllocator HEAP = HeapByteBufferAllocator.getInstance();
    private static final int SLAB = 64;
    private static final int PAGE = 1 << 20;

    private Encoders() {}

    /** Apart from those that need a dictionary. */
    static List<Encoding> encodingsOf(PrimitiveTypeName type) {
        return switch (type) {
            case BOOLEAN -> List.of(Encoding.PLAIN, Encoding.RLE);
            case INT32, INT64 -> List.of(Encoding.PLAIN, Encoding.DELTA_BINARY_PACKED, Encoding.BYTE_STREAM_SPLIT);
            case FLOAT, DOUBLE -> List.of(Encoding.PLAIN, Encoding.BYTE_STREAM_SPLIT);
            case INT96 -> List.of(Encoding.PLAIN);
            case BINARY -> List.of(Encoding.PLAIN, Encoding.DELTA_LENGTH_BYTE_ARRAY, Encoding.DELTA_BYTE_ARRAY);
            case FIXED_LEN_BYTE_ARRAY -> List.of(Encoding.PLAIN, Encoding.DELTA_BYTE_ARRAY, Encoding.BYTE_STREAM_SPLIT);
        };
    }

    static byte[] values(PrimitiveType type, Encoding encoding, List<Object> values) throws IOException {
        try (ValuesWriter writer = writer(type, encoding)) {
            for (Object value : values) {
                switch (type.getPrimitiveTypeName()) {
                    case BOOLEAN -> writer.writeBoolean((Boolean) value);
                    case INT32 -> writer.writeInteger((Integer) value);
                    case INT64 -> writer.writeLong((Long) value);
                    case FLOAT -> writer.writeFloat((Float) value);
                    case DOUBLE -> writer.writeDouble((Double) value);
                    case INT96, BINARY, FIXED_LEN_BYTE_ARRAY -> writer.writeBytes((Binary) value);
                }
            }
            return bytes(writer.getBytes());
        }
    }

    static byte[] hybrid(int bitWidth, int[] numbers) throws IOException {
        try (var encoder = new RunLengthBitPackingHybridEncoder(bitWidth, SLAB, PAGE, HEAP)) {
            for (int number : numbers) {
                encoder.writeInt(number);
            }
            return bytes(encoder.toBytes());
        }
    }

    static byte[] levelsV1(Encoding encoding, int maxLevel, int[] levels) throws IOException {
        if (maxLevel == 0) {
            return new byte[0];
        }
        try (ValuesWriter writer = encoding == Encoding.RLE
                ? new RunLengthBitPackingHybridValuesWriter(BytesUtils.getWidthFromMaxInt(maxLevel), SLAB, PAGE, HEAP)
                : new ByteBitPackingValuesWriter(maxLevel, Packer.BIG_ENDIAN)) {
            Arrays.stream(levels).forEach(writer::writeInteger);
            return bytes(writer.getBytes());
        }
    }

    static byte[] levelsV2(int maxLevel, int[] levels) throws IOException {
        return maxLevel == 0 ? new byte[0] : hybrid(BytesUtils.getWidthFromMaxInt(maxLevel), levels);
    }

    static byte[] compress(CompressionCodec codec, byte[] plain) throws IOException {
        return switch (codec) {
            case UNCOMPRESSED -> plain;
            case SNAPPY -> Snappy.compress(plain);
            case ZSTD -> Zstd.compress(plain);
            case LZ4_RAW -> {
                Lz4Compressor lz4 = new Lz4Compressor();
                byte[] block = new byte[lz4.maxCompressedLength(plain.length)];
                yield Arrays.copyOf(block, lz4.compress(plain, 0, plain.length, block, 0, block.length));
            }
            case GZIP, LZ4 -> {
                ByteArrayOutputStream stored = new ByteArrayOutputStream();
                try (OutputStream out = codec == CompressionCodec.GZIP
                        ? new GZIPOutputStream(stored)
                        : new Lz4HadoopStreams(4096).createOutputStream(stored)) {
                    out.write(plain);
                }
                yield stored.toByteArray();
            }
            case LZO, BROTLI -> throw new IllegalArgumentException(codec + " is not supported");
        };
    }

    static byte[] concat(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private static byte[] bytes(BytesInput input) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        input.writeAllTo(out);
        return out.toByteArray();
    }

    private static ValuesWriter writer(PrimitiveType type, Encoding encoding) {
        PrimitiveTypeName physical = type.getPrimitiveTypeName();
        return switch (encoding) {
            case RLE -> new RunLengthBitPackingHybridValuesWriter(1, SLAB, PAGE, HEAP);
            case DELTA_BINARY_PACKED ->
                physical == PrimitiveTypeName.INT32
                        ? new DeltaBinaryPackingValuesWriterForInteger(SLAB, PAGE, HEAP)
                        : new DeltaBinaryPackingValuesWriterForLong(SLAB, PAGE, HEAP);
            case DELTA_LENGTH_BYTE_ARRAY -> new DeltaLengthByteArrayValuesWriter(SLAB, PAGE, HEAP);
            case DELTA_BYTE_ARRAY -> new DeltaByteArrayWriter(SLAB, PAGE, HEAP);
            case BYTE_STREAM_SPLIT ->
                switch (physical) {
                    case INT32 -> new IntegerByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
                    case INT64 -> new LongByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
                    case FLOAT -> new FloatByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
                    case DOUBLE -> new DoubleByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
                    default -> new FixedLenByteArrayByteStreamSplitValuesWriter(type.getTypeLength(), SLAB, PAGE, HEAP);
                };
            default ->
                switch (physical) {
                    case BOOLEAN -> new BooleanPlainValuesWriter();
                    case INT96 -> new FixedLenByteArrayPlainValuesWriter(12, SLAB, PAGE, HEAP);
                    case FIXED_LEN_BYTE_ARRAY ->
                        new FixedLenByteArrayPlainValuesWriter(type.getTypeLength(), SLAB, PAGE, HEAP);
                    default -> new PlainValuesWriter(SLAB, PAGE, HEAP);
                };
        };
    }
}

package io.deltafeed.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Decompresses the pages of data files and log checkpoints, without Hadoop's pools and copies. Snappy and Zstandard run
 * as native code, which is faster, and in Java where that does not load.
 */
public final class Codecs {
    private Codecs() {}

    /** Into a new array, also where nothing is compressed, so that the page keeps no larger download in memory. */
    public static ByteBuffer decompress(CompressionCodecName codec, ByteBuffer page, int size) throws IOException {
        if (codec == CompressionCodecName.UNCOMPRESSED) {
            return ByteBuffer.allocate(page.remaining()).put(page.duplicate()).flip();
        } else if (size == 0) {
            // For a page of nulls, some writers store no bytes and others store the compressed form of none.
            return ByteBuffer.allocate(0);
        }
        byte[] in = page.array();
        int offset = page.arrayOffset() + page.position();
        int length = page.remaining();
        byte[] out = new byte[size];
        long written;
        try {
            written = switch (codec) {
                case SNAPPY -> snappy(in, offset, length, out);
                case ZSTD -> zstd(in, offset, length, out);
                case LZ4_RAW -> lz4Block(in, offset, length, out, 0);
                // Older Arrow wrote a bare block under this name. Only trying the framing tells the two apart.
                case LZ4 -> fillFromHadoopLz4(out, page.slice()) ? size : lz4Block(in, offset, length, out, 0);
                case GZIP -> fill(out, new GZIPInputStream(new ByteArrayInputStream(in, offset, length)));
                default -> throw new IOException("it is compressed with " + codec + ", which is not supported");
            };
        } catch (MalformedInputException e) {
            throw new IOException("a page cannot be decompressed as " + codec + ": " + e.getMessage(), e);
        }
        if (written != size) {
            throw new IOException("a page does not have the size that its header gives");
        }
        return ByteBuffer.wrap(out);
    }

    /** For spill files. */
    public static ByteBuffer compressSnappy(byte[] plain, int size) throws IOException {
        SnappyCompressor inJava = NativeCodecs.hasSnappy() ? null : new SnappyCompressor();
        byte[] out = new byte[inJava == null ? Snappy.maxCompressedLength(size) : inJava.maxCompressedLength(size)];
        int length = inJava == null
                ? Snappy.compress(plain, 0, size, out, 0)
                : inJava.compress(plain, 0, size, out, 0, out.length);
        return ByteBuffer.wrap(out, 0, length);
    }

    private static int snappy(byte[] in, int offset, int length, byte[] out) throws IOException {
        if (!NativeCodecs.hasSnappy()) {
            return new SnappyDecompressor().decompress(in, offset, length, out, 0, out.length);
        }
        // The native code trusts the output to be large enough.
        return Snappy.uncompressedLength(in, offset, length) == out.length
                ? Snappy.uncompress(in, offset, length, out, 0)
                : -1;
    }

    private static long zstd(byte[] in, int offset, int length, byte[] out) throws IOException {
        if (NativeCodecs.hasZstd()) {
            return Zstd.decompressByteArray(out, 0, out.length, in, offset, length);
        }
        try {
            return new ZstdDecompressor().decompress(in, offset, length, out, 0, out.length);
        } catch (MalformedInputException e) {
            throw new IOException(
                    "a page is damaged, or needs the native code of Zstandard, which cannot be loaded from"
                            + " java.io.tmpdir (" + e.getMessage() + ")",
                    e);
        }
    }

    /**
     * Whether the page is in Hadoop's framing and fills the output exactly. A frame is its decompressed size and then
     * blocks, each after its compressed size. A library's stream would allocate whatever a bare block's bytes seem to say.
     */
    private static boolean fillFromHadoopLz4(byte[] out, ByteBuffer page) {
        int written = 0;
        long frameEnd = 0;
        try {
            while (page.remaining() >= 2 * Integer.BYTES || (written < frameEnd && page.remaining() > Integer.BYTES)) {
                if (written == frameEnd) {
                    frameEnd += Integer.toUnsignedLong(page.getInt());
                }
                int length = page.getInt();
                if (frameEnd > out.length || length <= 0 || length > page.remaining()) {
                    return false;
                }
                written += lz4Block(page.array(), page.arrayOffset() + page.position(), length, out, written);
                page.position(page.position() + length);
            }
        } catch (MalformedInputException e) {
            return false;
        }
        return written == frameEnd && written == out.length;
    }

    private static int lz4Block(byte[] in, int offset, int length, byte[] out, int outOffset) {
        return new Lz4Decompressor().decompress(in, offset, length, out, outOffset, out.length - outOffset);
    }

    private static int fill(byte[] out, InputStream from) throws IOException {
        try (from) {
            return from.readNBytes(out, 0, out.length);
        }
    }
}

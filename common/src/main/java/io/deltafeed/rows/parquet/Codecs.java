package io.deltafeed.rows.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Decompresses pages with the codecs that parquet-java uses, without Hadoop's pools and copies around them. */
final class Codecs {
    private Codecs() {}

    static ByteBuffer decompress(CompressionCodecName codec, ByteBuffer page, int size) throws IOException {
        if (codec == CompressionCodecName.UNCOMPRESSED || size == 0) {
            return page;
        }
        byte[] in = page.array();
        int offset = page.arrayOffset() + page.position();
        int length = page.remaining();
        byte[] out = new byte[size];
        long written = switch (codec) {
            // Snappy's native code trusts the output to be large enough.
            case SNAPPY ->
                Snappy.uncompressedLength(in, offset, length) == size
                        ? Snappy.uncompress(in, offset, length, out, 0)
                        : -1;
            case ZSTD -> Zstd.decompressByteArray(out, 0, size, in, offset, length);
            case LZ4_RAW -> new Lz4Decompressor().decompress(in, offset, length, out, 0, size);
            case LZ4 ->
                fill(out, new Lz4HadoopStreams().createInputStream(new ByteArrayInputStream(in, offset, length)));
            case GZIP -> fill(out, new GZIPInputStream(new ByteArrayInputStream(in, offset, length)));
            default -> throw new IOException("it is compressed with " + codec + ", which is not supported");
        };
        if (written != size) {
            throw new IOException("a page does not have the size that its header gives");
        }
        return ByteBuffer.wrap(out);
    }

    private static int fill(byte[] out, InputStream from) throws IOException {
        try (from) {
            return from.readNBytes(out, 0, out.length);
        }
    }
}

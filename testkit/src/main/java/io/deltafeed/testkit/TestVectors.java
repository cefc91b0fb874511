package io.deltafeed.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;

/** Writes deletion vectors as the Delta protocol lays them out. Each method returns the descriptor for the log. */
final class TestVectors {
    private static final int MAGIC = 1681511377;
    private static final String Z85 =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

    private TestVectors() {}

    static Map<String, Object> inline(RoaringBitmap rows) {
        byte[] data = serialized(rows);
        return Map.of(
                "storageType",
                "i",
                "pathOrInlineDv",
                z85(data),
                "sizeInBytes",
                data.length,
                "cardinality",
                rows.getCardinality());
    }

    static Map<String, Object> inFile(RoaringBitmap rows, Path table, UUID id) {
        byte[] data = serialized(rows);
        CRC32 crc = new CRC32();
        crc.update(data);
        ByteBuffer file = ByteBuffer.allocate(data.length + 9);
        file.put((byte) 1).putInt(data.length).put(data).putInt((int) crc.getValue());
        try {
            Files.write(table.resolve("deletion_vector_" + id + ".bin"), file.array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ByteBuffer name =
                ByteBuffer.allocate(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        return Map.of(
                "storageType",
                "u",
                "pathOrInlineDv",
                z85(name.array()),
                "offset",
                1,
                "sizeInBytes",
                data.length,
                "cardinality",
                rows.getCardinality());
    }

    private static byte[] serialized(RoaringBitmap rows) {
        ByteBuffer data = ByteBuffer.allocate(16 + rows.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        rows.serialize(data.putInt(MAGIC).putLong(1).putInt(0));
        return data.array();
    }

    private static String z85(byte[] bytes) {
        ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length + 3) / 4 * 4));
        StringBuilder text = new StringBuilder();
        while (words.hasRemaining()) {
            long word = Integer.toUnsignedLong(words.getInt());
            for (long place = 85L * 85 * 85 * 85; place > 0; place /= 85) {
                text.append(Z85.charAt((int) (word / place % 85)));
            }
        }
        return text.toString();
    }
}

package io.deltafeed.registry;

import java.nio.ByteBuffer;
import java.util.OptionalInt;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Confluent's framing of a key or a value: a zero byte, the schema's id in four bytes, and then Avro's own encoding. */
public final class WireFormat {
    public static final int HEADER_BYTES = 1 + Integer.BYTES;

    private WireFormat() {}

    public static byte[] header(int schemaId) {
        return ByteBuffer.allocate(HEADER_BYTES).put((byte) 0).putInt(schemaId).array();
    }

    /** Empty for bytes of another format. */
    public static OptionalInt schemaId(byte[] framed) {
        return framed.length >= HEADER_BYTES && framed[0] == 0
                ? OptionalInt.of(ByteBuffer.wrap(framed).getInt(1))
                : OptionalInt.empty();
    }

    public static BinaryDecoder decoder(byte[] framed) {
        return DecoderFactory.get().binaryDecoder(framed, HEADER_BYTES, framed.length - HEADER_BYTES, null);
    }
}

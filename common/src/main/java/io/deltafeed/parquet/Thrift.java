package io.deltafeed.parquet;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/** Reads Parquet's headers. parquet-java's own way allocates whatever length a damaged one gives, up to 100 MB. */
final class Thrift {
    private Thrift() {}

    /**
     * Moves the buffer past what it has read.
     *
     * @param maxLength of any text or list in it
     * @throws EOFException if the bytes end first
     */
    static <T extends TBase<?, ?>> T read(T empty, ByteBuffer bytes, int maxLength) throws IOException {
        var in = new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        String what = empty.getClass().getSimpleName();
        try {
            empty.read(new TCompactProtocol(new TIOStreamTransport(in), maxLength, maxLength));
        } catch (TTransportException e) {
            throw e.getType() == TTransportException.END_OF_FILE
                    ? new EOFException("its " + what + " ends early")
                    : new IOException("its " + what + " is malformed");
        } catch (TException | StackOverflowError e) {
            // The cause is left out, since it may quote statistics, which are values of the table.
            throw new IOException("its " + what + " is malformed");
        }
        bytes.position(bytes.limit() - in.available());
        return empty;
    }
}

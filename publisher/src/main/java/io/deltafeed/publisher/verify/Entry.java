package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.rows.pairing.ExternalSort;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one record, reject or row of the table says of a key. Sorting brings the entries of a key together: first its
 * records in the topic's order, then its rejects, then its rows. Without keys, a row's digest stands in for its key.
 *
 * @param offset of its record, or 0 for a row of the table
 * @param version -1 if the record does not say
 * @param isUnsendable whether the topic or the format could not take the row now
 * @param text the row as JSON, if examples are wanted
 */
record Entry(
        Kind kind,
        long offset,
        long version,
        long digest,
        boolean isUnsendable,
        @Nullable String text) {
    private static final List<Kind> KINDS = List.of(Kind.values());
    private static final int FIXED_BYTES = 3 * Long.BYTES + 3;

    enum Kind {
        /** An event of this table that leaves a row. */
        PUT(0),
        /** An event of this table that removes a row, or a tombstone. */
        DELETE(0),
        /** A record that deltafeed did not write. */
        FOREIGN(0),
        /** A record that a consumer can tell to be another table's. It matters only if it takes a key of this one. */
        OF_ANOTHER_TABLE(0),
        /** A record that may have come after the cursor. */
        LATER(0),
        REJECTED_IN_SNAPSHOT(1),
        REJECTED_PUT(1),
        REJECTED_DELETE(1),
        /** A row of the published version. */
        ROW(2),
        /** A row of the version that is half published. */
        NEXT_ROW(2);

        private final byte rank;

        Kind(int rank) {
            this.rank = (byte) rank;
        }
    }

    /** An entry behind its key, as the sort takes it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Packed(byte[] bytes, int keyLength) {
        void addTo(ExternalSort sort) {
            sort.add(bytes, keyLength);
        }
    }

    static Entry withoutRow(Kind kind, long offset, long version) {
        return new Entry(kind, offset, version, 0, false, null);
    }

    static Entry unpack(ByteBuffer value) {
        value.get();
        long offset = value.getLong();
        return new Entry(
                KINDS.get(value.get()),
                offset,
                value.getLong(),
                value.getLong(),
                value.get() == 1,
                value.hasRemaining() ? UTF_8.decode(value).toString() : null);
    }

    /** Under a key where it belongs. */
    Packed under(byte[] key) {
        return under(key, -1);
    }

    /** Under a key in a partition where no row would get it. Compaction and consumers take that for another key. */
    Packed under(byte[] key, int strayPartition) {
        byte[] row = text == null ? new byte[0] : text.getBytes(UTF_8);
        int keyLength = key.length + Integer.BYTES;
        return new Packed(
                ByteBuffer.allocate(keyLength + FIXED_BYTES + row.length)
                        .put(key)
                        .putInt(strayPartition)
                        .put(kind.rank)
                        .putLong(offset)
                        .put((byte) KINDS.indexOf(kind))
                        .putLong(version)
                        .putLong(digest)
                        .put((byte) (isUnsendable ? 1 : 0))
                        .put(row)
                        .array(),
                keyLength);
    }

    Packed underDigest() {
        return under(ByteBuffer.allocate(Long.BYTES).putLong(digest).array());
    }

    /** The record's own key, from that of the sort. */
    static byte[] keyIn(ByteBuffer sortKey) {
        byte[] key = new byte[sortKey.remaining() - Integer.BYTES];
        sortKey.get(sortKey.position(), key);
        return key;
    }
}

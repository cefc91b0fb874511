package io.deltafeed.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;

/** The ways in which a valid file is damaged. */
enum Damage {
    ANYWHERE,
    TRUNCATION,
    FOOTER_BYTES,
    PAGE_HEADER_BYTES,
    /** The start of a page, which holds its levels. */
    LEVEL_BYTES,
    PAGE_BYTES,
    FOOTER_FIELD,
    PAGE_HEADER_FIELD,
    OFFSET_INDEX_FIELD;

    private static final int LEVEL_BYTES_REACH = 12;
    private static final int PAGE_HEADER_REACH = 20;
    private static final int LARGE_FILE_PADDING = 2 << 20;

    byte[] applyTo(byte[] valid, Random random) throws IOException {
        FileParts parts = FileParts.of(valid);
        // A large file's pages come through downloads, and not with its footer.
        int padding = random.nextInt(10) == 0 ? LARGE_FILE_PADDING : 0;
        return switch (this) {
            case ANYWHERE -> spoil(valid, 0, valid.length, random);
            case TRUNCATION -> truncate(valid, random);
            case FOOTER_BYTES -> spoilFooter(valid, random);
            case PAGE_HEADER_BYTES -> {
                byte[] file = parts.join(0, padding, struct -> {});
                ColumnMetaData column = pick(parts.chunks(), random).column().getMeta_data();
                int start = (int)
                        (column.isSetDictionary_page_offset() && random.nextBoolean()
                                ? column.getDictionary_page_offset()
                                : column.getData_page_offset());
                byte[] header =
                        spoil(Arrays.copyOfRange(file, start, start + PAGE_HEADER_REACH), 0, PAGE_HEADER_REACH, random);
                ByteBuffer.wrap(file).put(start, header, 0, PAGE_HEADER_REACH);
                yield file;
            }
            case LEVEL_BYTES -> spoilPage(parts, LEVEL_BYTES_REACH, random).join(0, padding, struct -> {});
            case PAGE_BYTES -> spoilPage(parts, Integer.MAX_VALUE, random).join(0, padding, struct -> {});
            case FOOTER_FIELD -> withAbsurdField(parts, FileMetaData.class, padding, random);
            case PAGE_HEADER_FIELD -> withAbsurdField(parts, PageHeader.class, padding, random);
            case OFFSET_INDEX_FIELD -> withAbsurdField(parts, OffsetIndex.class, padding, random);
        };
    }

    /** Cuts off the end, or cuts out a stretch so that the footer survives. */
    private static byte[] truncate(byte[] file, Random random) {
        int from = random.nextInt(file.length);
        int to = random.nextBoolean() ? file.length : random.nextInt(from, file.length) + 1;
        return Encoders.concat(Arrays.copyOf(file, from), Arrays.copyOfRange(file, to, file.length));
    }

    /** The length after the footer grows with it, so that inserted bytes reach Thrift. */
    private static byte[] spoilFooter(byte[] file, Random random) {
        int start = FileParts.footerStart(file);
        byte[] spoiled = spoil(file, start, file.length - 4, random);
        if (spoiled.length != file.length) {
            int lengthStart = spoiled.length - 8;
            ByteBuffer.wrap(spoiled).order(ByteOrder.LITTLE_ENDIAN).putInt(lengthStart, lengthStart - start);
        }
        return spoiled;
    }

    private static FileParts spoilPage(FileParts parts, int reach, Random random) {
        FileParts.Chunk chunk = pick(parts.chunks(), random);
        int index = random.nextInt(chunk.pages().size());
        FileParts.Page page = chunk.pages().get(index);
        byte[] body = spoil(page.body(), 0, Math.min(page.body().length, reach), random);
        if (chunk.column().getMeta_data().getCodec() == CompressionCodec.UNCOMPRESSED) {
            page.header().setUncompressed_page_size(body.length);
        }
        chunk.pages().set(index, new FileParts.Page(page.header(), body));
        return parts;
    }

    private static byte[] withAbsurdField(FileParts parts, Class<?> kind, int padding, Random random)
            throws IOException {
        AtomicInteger seen = new AtomicInteger();
        parts.join(0, 0, struct -> seen.addAndGet(kind.isInstance(struct) ? 1 : 0));
        if (seen.get() == 0) {
            return withAbsurdField(parts, FileMetaData.class, padding, random);
        }
        AtomicInteger left = new AtomicInteger(random.nextInt(seen.get()));
        return parts.join(0, padding, struct -> {
            if (kind.isInstance(struct) && left.getAndDecrement() == 0) {
                AbsurdField.putInto(struct, random);
            }
        });
    }

    private static byte[] spoil(byte[] valid, int from, int to, Random random) {
        if (from == to) {
            return Encoders.concat(valid, junk(random));
        }
        byte[] bytes = valid.clone();
        int at = random.nextInt(from, to);
        byte[] junk = junk(random);
        switch (random.nextInt(4)) {
            case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(Byte.SIZE)));
            case 1 -> System.arraycopy(junk, 0, bytes, at, Math.min(junk.length, to - at));
            default -> {
                // The junk takes the place of one byte, as a longer number would, or comes before that byte.
                byte[] rest = Arrays.copyOfRange(bytes, at + random.nextInt(2), bytes.length);
                bytes = Encoders.concat(Arrays.copyOf(bytes, at), junk, rest);
            }
        }
        return bytes;
    }

    /** Random bytes, a huge varint or a huge length of four bytes. */
    private static byte[] junk(Random random) {
        byte[] junk = new byte[1 + random.nextInt(random.nextBoolean() ? 2 : 8)];
        random.nextBytes(junk);
        return switch (random.nextInt(4)) {
            case 0 -> {
                byte[] varint = new byte[pick(List.of(3, 4, 4, 5, 5, 10), random)];
                Arrays.fill(varint, random.nextBoolean() ? (byte) 0xFF : (byte) 0x80);
                varint[varint.length - 1] = (byte) (1 << random.nextInt(7));
                yield varint;
            }
            case 1 -> new byte[] {-1, -1, -1, (byte) (0xFF >> random.nextInt(Byte.SIZE))};
            default -> junk;
        };
    }

    static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}

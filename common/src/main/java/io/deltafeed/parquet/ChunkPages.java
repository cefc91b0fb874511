package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.jspecify.annotations.Nullable;

/** The pages of one column in one row group. Rows count from the row group's first. */
final class ChunkPages {
    /** A version 1 page of a repeated column does not say how many rows it has. */
    static final long UNKNOWN = -1;

    private static final int MAX_HEADER_BYTES = 16 << 20;

    private final Node leaf;
    private final ColumnChunkMetaData chunk;
    private final Memory memory;
    private final Window window;
    private final long end;
    private @Nullable Values dictionary;
    private long dictionaryBytes;
    /** Of the next header, or of the body of {@link #upcoming}. */
    private long position;

    private @Nullable PageHeader upcoming;
    private long upcomingRow;
    private boolean mayJump;

    ChunkPages(Node leaf, ColumnChunkMetaData chunk, Window window, Memory memory) {
        this.leaf = leaf;
        this.chunk = chunk;
        this.window = window;
        this.memory = memory;
        this.position = chunk.getStartingPos();
        this.end = position + chunk.getTotalSize();
        this.mayJump = chunk.getOffsetIndexReference() != null;
    }

    /** Null after the last. */
    @Nullable
    DataPage next() throws IOException {
        PageHeader header = nextDataHeader();
        if (header == null) {
            return null;
        }
        DataPage page = new DataPage(leaf, header, body(header), chunk.getCodec(), dictionary, memory);
        mayJump = false;
        passData(header);
        return page;
    }

    /** The first row of the next page, or {@link #UNKNOWN}. */
    long upcomingRow() {
        return upcomingRow;
    }

    /** Passes over the pages that end before a row, without decompressing them. */
    void skipTowards(long row) throws IOException {
        // Looking at the first data page reads the dictionary, which comes before it.
        if (mayJump && nextDataHeader() != null) {
            jumpByIndex(row);
        }
        for (PageHeader header = nextDataHeader();
                header != null && rowsOf(header) != UNKNOWN && upcomingRow + rowsOf(header) <= row;
                header = nextDataHeader()) {
            passData(header);
        }
    }

    /** What stays reserved until no batch refers to the dictionary. */
    long dictionaryBytes() {
        return dictionaryBytes;
    }

    /** Where the writer left an index, not even the headers in between are fetched. */
    private void jumpByIndex(long row) throws IOException {
        IndexReference index = chunk.getOffsetIndexReference();
        ByteBuffer stored = window.from(index.getOffset(), index.getLength(), index.getOffset() + index.getLength());
        for (PageLocation page :
                Thrift.read(new OffsetIndex(), stored, index.getLength()).getPage_locations()) {
            if (page.getFirst_row_index() > 0 && page.getFirst_row_index() <= row) {
                if (page.getOffset() < position || page.getOffset() >= end) {
                    throw new IOException("an offset index points outside its column");
                }
                position = page.getOffset();
                upcoming = null;
                upcomingRow = page.getFirst_row_index();
            }
        }
        mayJump = false;
    }

    private @Nullable PageHeader nextDataHeader() throws IOException {
        while (upcoming != null || position < end) {
            PageHeader header = upcoming != null ? upcoming : readHeader();
            upcoming = header;
            switch (header.getType()) {
                case DATA_PAGE, DATA_PAGE_V2 -> {
                    return header;
                }
                case DICTIONARY_PAGE -> readDictionary(header);
                case INDEX_PAGE -> {}
            }
            pass(header);
        }
        return null;
    }

    /** A header does not say how long it is, so one that is cut off is read again from more bytes. */
    private PageHeader readHeader() throws IOException {
        long longest = Math.min(end - position, MAX_HEADER_BYTES);
        for (int wanted = 1; ; ) {
            ByteBuffer bytes = window.from(position, wanted, end);
            try {
                PageHeader header = Thrift.read(new PageHeader(), bytes, (int) longest);
                requirePossible(header);
                position += bytes.position();
                return header;
            } catch (EOFException cutOff) {
                if (bytes.limit() >= longest) {
                    throw cutOff;
                }
                wanted = (int) Math.min(2L * bytes.limit(), longest);
            }
        }
    }

    private void requirePossible(PageHeader header) throws IOException {
        if (header.getCompressed_page_size() < 0
                || header.getUncompressed_page_size() < 0
                || header.getUncompressed_page_size() > chunk.getTotalUncompressedSize()
                || (header.isSetData_page_header()
                        && !isPossibleCount(header.getData_page_header().getNum_values()))
                || (header.isSetData_page_header_v2()
                        && !isPossibleCount(header.getData_page_header_v2().getNum_values()))) {
            throw new IOException("a page's size is impossible");
        }
    }

    private boolean isPossibleCount(int entries) {
        return entries >= 0 && entries <= chunk.getValueCount();
    }

    private void readDictionary(PageHeader header) throws IOException {
        ByteBuffer body = body(header);
        int count = header.getDictionary_page_header().getNum_values();
        if (count < 0 || count > (long) Byte.SIZE * header.getUncompressed_page_size() || dictionary != null) {
            throw new IOException("a dictionary is impossible");
        }
        dictionaryBytes =
                Math.max(header.getUncompressed_page_size(), body.remaining()) + Values.bytes(leaf.physical(), count);
        memory.reserve(dictionaryBytes);
        ByteBuffer plain = Codecs.decompress(chunk.getCodec(), body, header.getUncompressed_page_size());
        dictionary = new Values(leaf.physical(), count);
        new PlainDecoder(leaf.type().asPrimitiveType(), plain).read(dictionary, 0, count, memory);
    }

    private ByteBuffer body(PageHeader header) throws IOException {
        int size = header.getCompressed_page_size();
        ByteBuffer body = window.from(position, size, end).limit(size);
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(body.duplicate());
            if ((int) crc.getValue() != header.getCrc()) {
                throw new IOException("a page fails its checksum");
            }
        }
        return body;
    }

    private void passData(PageHeader header) throws IOException {
        long rows = rowsOf(header);
        upcomingRow = upcomingRow == UNKNOWN || rows == UNKNOWN ? UNKNOWN : upcomingRow + rows;
        pass(header);
    }

    private void pass(PageHeader header) {
        position += header.getCompressed_page_size();
        upcoming = null;
        window.keepFrom(position);
    }

    private long rowsOf(PageHeader header) throws IOException {
        boolean isV2 = header.isSetData_page_header_v2();
        int count = isV2
                ? header.getData_page_header_v2().getNum_rows()
                : header.getData_page_header().getNum_values();
        if (count < 0) {
            throw new IOException("a page's size is impossible");
        }
        return isV2 || leaf.repetition() == 0 ? count : UNKNOWN;
    }
}
